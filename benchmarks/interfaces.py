"""Times the encoder's interfaces, modes and languages, and measures its memory.

Rates are in million spaCy tokens a second, on the treebanks' own tokens.
"""

import gc
import os
from pathlib import Path

import spacy
from common import (
    batches,
    make_docs,
    parser,
    print_header,
    print_row,
    read_sentences,
    seconds,
)
from encoders import CHECKPOINTS, curated_encoder
from spacy.tokens import Doc

from spacy_pieces.encoders import set_vocabulary
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.encoders.encoder import MODES
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.pipeline import PieceAnnotator

FILES = ["en_ewt-ud-dev", "de_gsd-ud-dev", "zh_gsdsimp-ud-dev", "ja_gsd-ud-dev"]


def rate(function, inputs, docs) -> str:
    gc.collect()
    return f"{sum(map(len, docs)) / seconds(function, inputs) / 1e6:.2f}"


def new_model(vocabulary, mode="context"):
    model = piece_encoder(mode=mode)
    set_vocabulary(model, vocabulary)
    return model


def resident_megabytes() -> float:
    """Linux only."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory_growth(nlp, model, n_tokens: int) -> float:
    """The most that the process grows while it encodes never-repeated tokens."""
    before = peak = resident_megabytes()
    for first in range(0, n_tokens, 10_000):
        words = [f"w{number:x}q" for number in range(first, first + 10_000)]
        with nlp.memory_zone():
            model.predict([Doc(nlp.vocab, part) for part in batches(words, 200)])
        peak = max(peak, resident_megabytes())
    return peak - before


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("family", nargs="?", default="XLM-R", choices=CHECKPOINTS)
    arguments.add_argument("--memory", type=int, metavar="TOKENS", help="only this")
    args = arguments.parse_args()
    name = CHECKPOINTS[args.family]
    vocabulary = HFPieceEncoderLoader(name=name).load()
    nlp = spacy.blank("xx")
    if args.memory:
        print(f"{memory_growth(nlp, new_model(vocabulary), args.memory):.0f} MB")
        return

    corpora = [
        make_docs(nlp.vocab, read_sentences(args.ud / f"{file}.conllu"), 10)
        for file in FILES
    ]
    print_header(args.family, *[file[:2] for file in FILES])
    peer = curated_encoder(args.family, name)
    print_row("curated", *[rate(peer, batches(docs, 64), docs) for docs in corpora])
    for mode in MODES:
        predict = new_model(vocabulary, mode).predict
        for case in ("new text", "seen text"):
            rates = [rate(predict, batches(docs, 64), docs) for docs in corpora]
            print_row(f"`{mode}`, {case}", *rates)

    component = PieceAnnotator(new_model(vocabulary))
    uses = {
        "`pieces` component, seen text": lambda docs: list(component.pipe(docs)),
        "`doc._.pieces`": lambda docs: [doc._.pieces for doc in docs],
        "`token._.pieces`": lambda docs: [len(t._.pieces) for d in docs for t in d],
    }
    for docs in corpora:
        list(component.pipe(docs))
    for use, function in uses.items():
        print_row(use, *[rate(function, [docs], docs) for docs in corpora])
    rates = []
    for docs in corpora:
        tokens = [(t.text, bool(t.whitespace_)) for doc in docs for t in doc]
        tokens *= 1 + 1_000_000 // sum(len(doc.text) for doc in docs)
        huge = Doc(nlp.vocab, *map(list, zip(*tokens, strict=True)))
        rates.append(rate(component, [huge], [huge]))
    print_row("component, one doc of a million characters", *rates)


if __name__ == "__main__":
    main()
