"""How often Japanese BERT's ids are `BertJapaneseTokenizer`'s, on UD Japanese GSD.

Without --name, the checkpoints have vocabularies learnt from the dev set.
"""

import json
import tempfile
from pathlib import Path

from common import make_docs, parser, print_header, print_row, read_sentences
from spacy.vocab import Vocab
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


def compare(name: str | Path, docs: list) -> str:
    reference = AutoTokenizer.from_pretrained(name)
    texts = [doc.text for doc in docs]
    encoder = Encoder(HFPieceEncoderLoader(name=name).load(), "text")
    pairs = zip(encoder.encode(docs).raggeds(), reference(texts).input_ids, strict=True)
    same = sum(ours.dataXd.tolist() == theirs for ours, theirs in pairs)
    return f"{same} of {len(docs)}"


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--name", help="a checkpoint's hub name or folder")
    args = arguments.parse_args()
    seen, docs = (
        make_docs(Vocab(), read_sentences(args.ud / f"ja_gsd-ud-{part}.conllu"), 1)
        for part in ("dev", "test")
    )
    print_header("checkpoint", "same ids")
    with tempfile.TemporaryDirectory() as temporary:
        names = {args.name: args.name} if args.name else {}
        for dictionary, kind in () if args.name else KINDS:
            folder = Path(temporary, dictionary + kind)
            texts = [doc.text for doc in seen]
            names[f"{dictionary}, {kind}"] = build_checkpoint(
                folder, texts, dictionary, kind
            )
        for label, name in names.items():
            print_row(label, compare(name, docs))
