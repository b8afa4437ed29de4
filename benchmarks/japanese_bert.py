"""Japanese BERT's ids and speed, beside `BertJapaneseTokenizer`, on UD Japanese GSD.

Without --name, the checkpoints have vocabularies learnt from the dev set.
"""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from common import (
    batches,
    make_docs,
    parser,
    print_header,
    print_row,
    read_sentences,
    seconds,
)
from spacy.vocab import Vocab
from spacy_alignments import get_alignments
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoTokenizer
from transformers.models.bert_japanese.tokenization_bert_japanese import MecabTokenizer

from spacy_pieces.encoders import Encoder
from spacy_pieces.loaders import HFPieceEncoderLoader

KINDS = [
    ("unidic_lite", "wordpiece"),
    ("ipadic", "wordpiece"),
    ("unidic_lite", "character"),
]


def build_checkpoint(
    folder: Path, texts: list[str], dictionary: str, kind: str
) -> Path:
    mecab = MecabTokenizer(mecab_dic=dictionary)
    learner = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    learner.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    control = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(special_tokens=control, show_progress=False)
    learner.train_from_iterator((" ".join(mecab.tokenize(t)) for t in texts), trainer)
    folder.mkdir()
    learner.model.save(str(folder))
    settings = {
        "tokenizer_class": "BertJapaneseTokenizer",
        "word_tokenizer_type": "mecab",
        "subword_tokenizer_type": kind,
        "mecab_kwargs": {"mecab_dic": dictionary},
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def aligned(reference, docs: list) -> list:
    """The class's ids, aligned with the tokens by spacy-alignments."""
    rows = reference([doc.text for doc in docs]).input_ids
    return [
        get_alignments([t.text for t in doc], reference.convert_ids_to_tokens(ids))
        for doc, ids in zip(docs, rows, strict=True)
    ]


def compare(name: str | Path, seen: list, docs: list) -> Iterator[str]:
    reference = AutoTokenizer.from_pretrained(name)
    texts = [doc.text for doc in docs]
    encoder = Encoder(HFPieceEncoderLoader(name=name).load(), "text")
    pairs = zip(encoder.encode(docs).raggeds(), reference(texts).input_ids, strict=True)
    same = sum(ours.dataXd.tolist() == theirs for ours, theirs in pairs)
    yield f"{same} of {len(docs)}"

    thousands = sum(map(len, docs)) / 1000
    for peer, inputs in ((reference, texts), (partial(aligned, reference), docs)):
        best = min(seconds(peer, batches(inputs, 128)) for _ in range(3))
        yield f"{thousands / best:,.0f}"
    for mode in (None, "text", "context"):
        times = []
        for _ in range(3):
            encoder = Encoder(HFPieceEncoderLoader(name=name).load(), mode or "text")
            encoder.encode(seen)
            encode = encoder.encode if mode else encoder.encode_strings
            times.append(seconds(encode, batches(docs if mode else texts, 128)))
        yield f"{thousands / min(times):,.0f}"


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--name", help="a checkpoint's hub name or folder")
    args = arguments.parse_args()
    seen, docs = (
        make_docs(Vocab(), read_sentences(args.ud / f"ja_gsd-ud-{part}.conllu"), 1)
        for part in ("dev", "test")
    )
    print("Speeds are thousands of tokens a second, on sentences not seen before.")
    print_header(
        "checkpoint",
        "same ids",
        "the class",
        "and aligned",
        "strings",
        "`text`",
        "`context`",
    )
    with tempfile.TemporaryDirectory() as temporary:
        names = {args.name: args.name} if args.name else {}
        for dictionary, kind in () if args.name else KINDS:
            folder = Path(temporary, dictionary + kind)
            texts = [doc.text for doc in seen]
            names[f"{dictionary}, {kind}"] = build_checkpoint(
                folder, texts, dictionary, kind
            )
        for label, name in names.items():
            print_row(label, *compare(name, seen, docs))
