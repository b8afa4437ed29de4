"""Whether a transformer gives the same vectors after an edit, and the size saved."""

import numpy as np
import spacy
from common import parser, print_header, print_row, read_texts

from spacy_pieces import get_vocabulary
from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.encoders import Encoder
from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.loaders import EditedLoader, HFPieceEncoderLoader
from spacy_pieces.transformer.architectures import transformer


def run(name, loader, docs):
    """The vocabulary, the saved size in MB, and the docs' vectors."""
    model = transformer(name=name, width=768, encoder=piece_encoder(loader=loader))
    vectors = np.concatenate(model.initialize().predict(docs))
    return get_vocabulary(model), len(model.to_bytes()) // 10**6, vectors


def same_pieces(vocabularies, mode, docs):
    old, new = (v.piece_array[Encoder(v, mode).encode(docs).ids] for v in vocabularies)
    return np.array_equal(old, new)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sample", type=int, default=100, help="sentences to run")
    settings = arguments.parse_args()
    texts = [t for p in sorted(settings.ud.glob("en_*")) for t in read_texts(p, 1)]
    docs = list(spacy.blank("en").pipe(texts))
    sample = docs[:: len(docs) // settings.sample]
    edits = {
        "google-bert/bert-base-cased": {"remove_regex": r"\[unused\d+\]"},
        "FacebookAI/xlm-roberta-base": {"prune": texts},
    }
    print_header("checkpoint", "pieces", "MB", "same pieces", "largest difference")
    for name, edit in edits.items():
        base = HFPieceEncoderLoader(name=name)
        loaders = base, EditedLoader(base=base, **edit)
        both, sizes, vectors = zip(
            *[run(name, x, sample) for x in loaders], strict=True
        )
        print_row(
            name,
            " to ".join(f"{len(vocabulary):,}" for vocabulary in both),
            " to ".join(map(str, sizes)),
            all(same_pieces(both, mode, docs) for mode in ("context", "text", "token")),
            np.abs(vectors[0] - vectors[1]).max(),
        )
    exact = both[0], edit_vocabulary(both[0], prune=texts, prune_exact=True)[0]
    print_row(
        "prune_exact", f"{len(exact[1]):,}", "", same_pieces(exact, "text", docs), ""
    )


if __name__ == "__main__":
    main()
