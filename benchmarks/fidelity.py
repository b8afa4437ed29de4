"""Counts the sentences that get AutoTokenizer's ids, in `text` and `context` mode."""

from bisect import bisect_right

from common import make_docs, parser, print_header, print_row, read_sentences
from spacy.tokens import Doc
from spacy.vocab import Vocab
from transformers import AutoTokenizer

from spacy_pieces.encoders import Encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

CHECKPOINTS = [
    "google-bert/bert-base-cased",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "google-bert/bert-base-chinese",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "openai-community/gpt2",
    "google-t5/t5-small",
    "albert/albert-base-v2",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/all-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "distilbert/distilbert-base-uncased",
    "dslim/bert-base-NER",
]


def crosses(doc: Doc, text: str, offsets: list[tuple[int, int]]) -> bool:
    """Whether a piece covers non-space characters of two tokens."""
    starts = [token.idx for token in doc]
    for start, end in offsets:
        covered = text[start:end]
        first = start + len(covered) - len(covered.lstrip())
        last = start + len(covered.rstrip()) - 1
        if first < last and bisect_right(starts, first) != bisect_right(starts, last):
            return True
    return False


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("checkpoints", nargs="*", default=CHECKPOINTS)
    arguments.add_argument("--show", action="store_true", help="print each miss")
    args = arguments.parse_args()
    corpora = {
        path.stem: make_docs(Vocab(), read_sentences(path), 1)
        for path in sorted(args.ud.glob("*.conllu"))
    }
    texts = {name: [doc.text for doc in docs] for name, docs in corpora.items()}
    print_header("checkpoint", "text", "context, no crossing piece", "worst file")
    for name in args.checkpoints:
        vocabulary = HFPieceEncoderLoader(name=name).load()
        encoders = Encoder(vocabulary, "text"), Encoder(vocabulary, "context")
        reference = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        same_text, same_context = [], {}
        for corpus, docs in corpora.items():
            wanted = reference(
                texts[corpus], return_offsets_mapping=True, verbose=False
            )
            by_text, by_context = (
                [row.data.ravel().tolist() for row in encoder.encode(docs).raggeds()]
                for encoder in encoders
            )
            same_text += map(list.__eq__, by_text, wanted.input_ids)
            same_context[corpus] = same = []
            for index, (doc, text) in enumerate(zip(docs, texts[corpus], strict=True)):
                if not crosses(doc, text, wanted.offset_mapping[index]):
                    same.append(by_context[index] == wanted.input_ids[index])
                    if args.show and not same[-1]:
                        print(name, [token.text for token in doc])
        shares = {c: sum(same) / len(same) for c, same in same_context.items() if same}
        worst = min(shares, key=shares.get)
        print_row(
            name,
            f"{sum(same_text):,} of {len(same_text):,}",
            f"{sum(map(sum, same_context.values())):,} of "
            f"{sum(map(len, same_context.values())):,}",
            f"{shares[worst]:.2%}" + f" ({worst})" * (shares[worst] < 1),
        )


if __name__ == "__main__":
    main()
