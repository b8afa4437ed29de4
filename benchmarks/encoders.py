"""Times `model.predict(docs)` beside its peers, in million spaCy tokens a second.

Docs have ten sentences and go in batches of 64. Every repeat starts from a new
encoder; figures are medians.
"""

import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
import tokie
from common import batches, parser, print_header, print_row, read_texts, seconds
from huggingface_hub import hf_hub_download
from spacy_curated_transformers import tokenization as curated
from spacy_transformers.align import get_alignment
from transformers import AutoTokenizer

from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

CHECKPOINTS = {
    "BERT": "google-bert/bert-base-cased",
    "RoBERTa": "FacebookAI/roberta-base",
    "XLM-R": "FacebookAI/xlm-roberta-base",
}


def curated_encoder(family: str, name: str) -> Callable:
    """From files, as its hub loader cannot read RoBERTa's merges."""
    if family == "BERT":
        model = curated.build_bert_wordpiece_encoder_v1()
        path = Path(hf_hub_download(name, "vocab.txt"))
        curated.build_wordpiece_encoder_loader_v1(path=path)(model)
    elif family == "RoBERTa":
        model = curated.build_byte_bpe_encoder_v1()
        curated.build_byte_bpe_encoder_loader_v1(
            vocab_path=Path(hf_hub_download(name, "vocab.json")),
            merges_path=Path(hf_hub_download(name, "merges.txt")),
        )(model)
    else:
        model = curated.build_xlmr_sentencepiece_encoder_v1()
        path = Path(hf_hub_download(name, "sentencepiece.bpe.model"))
        load = curated.build_sentencepiece_encoder_loader_v1(path=path)
        load(model.get_ref("encoder"))
    return model.predict


def tokenize_and_align(tokenizer) -> Callable:
    special = tokenizer.all_special_tokens

    def run(docs):
        encoded = tokenizer([doc.text for doc in docs], verbose=False)
        pieces = [encoding.tokens for encoding in encoded.encodings]
        return get_alignment([doc[:] for doc in docs], pieces, special)

    return run


def raw_tokenizer(tokenizer) -> Callable:
    with TemporaryDirectory() as folder:
        path = Path(folder, "tokenizer.json")
        path.write_text(json.dumps(json.loads(tokenizer.backend_tokenizer.to_str())))
        raw = tokie.Tokenizer.from_json(str(path))
    return lambda docs: [row.ids for row in raw.encode_batch([d.text for d in docs])]


def first_tokens(docs: list, limit: int) -> list:
    total = 0
    return [doc for doc in docs if (total := total + len(doc)) - len(doc) < limit]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("families", nargs="*", default=list(CHECKPOINTS))
    arguments.add_argument("--lang", default="en")
    arguments.add_argument("--warm", default="en_ewt-rest.conllu")
    arguments.add_argument("--other", default="en_ewt-ud-test.conllu")
    arguments.add_argument("--separator", default=" ", help="between sentences")
    arguments.add_argument("--mode", default="context")
    arguments.add_argument("--repeats", type=int, default=3)
    args = arguments.parse_args()

    nlp = spacy.blank(args.lang)

    def read(file: str, size: int) -> list:
        return list(nlp.pipe(read_texts(args.ud / file, size, args.separator)))

    warm = first_tokens(read(args.warm, 10), 200_000)
    first, other = first_tokens(warm, 25_000), read(args.other, 10)
    sentences = batches(read(args.other, 1), 1)
    # Each case: what is encoded first, untimed, and what is timed.
    cases = {
        "first 25,000 tokens": ([], batches(first, 64)),
        "other text, after 200,000": (batches(warm, 64), batches(other, 64)),
        "seen text": ([], batches(other, 64)),
        "one seen sentence a call": (sentences, sentences),
    }
    print_header(
        "checkpoint", "case", "spacy-pieces", "curated", "ratio",
        "spacy-transformers", "`doc.text` + tokie",
    )  # fmt: skip
    for family in args.families:
        name = CHECKPOINTS[family]
        saved = piece_encoder(loader=HFPieceEncoderLoader(name=name)).initialize()
        saved = saved.to_bytes()
        tokenizer = AutoTokenizer.from_pretrained(name)
        times, loads = defaultdict(list), []
        for _ in range(args.repeats):
            started = time.perf_counter()
            model = piece_encoder(mode=args.mode).from_bytes(saved)
            loads.append(time.perf_counter() - started)
            systems = [
                model.predict,
                curated_encoder(family, name),
                tokenize_and_align(tokenizer),
                raw_tokenizer(tokenizer),
            ]
            for index, system in enumerate(systems):
                for case, (untimed, timed) in cases.items():
                    seconds(system, untimed)
                    times[case, index].append(seconds(system, timed))
        for case, (_, timed) in cases.items():
            millions = sum(len(doc) for batch in timed for doc in batch) / 1e6
            ours, peer, *others = (millions / median(times[case, i]) for i in range(4))
            rates = [f"{rate:.2f}" for rate in (ours, peer, *others)]
            print_row(family, case, *rates[:2], f"{ours / peer:.1f}x", *rates[2:])
        print_row(family, "seconds to load", f"{median(loads):.2f}", *[""] * 4)


if __name__ == "__main__":
    main()
