"""One small vocabulary of every kind."""

import io
import tempfile
from functools import cache
from pathlib import Path

from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.loaders import HFPieceEncoderLoader
from spacy_pieces.training import KINDS, train_vocabulary
from spacy_pieces.vocabularies.sentencepiece_model import SentencepieceVocabulary

from .. import python_checkpoints

CORPUS = [
    "the smart cat left the party in york, and a new dog came",
    "renew the yorkers' cards; the cat sat on 5 km of road.",
    "The quick brown fox jumps over the lazy dog (US$ 2000)",
    "しゃっくりが止まらなかった。東京の かわ",
]
TRAINED = KINDS
EVERY = (*TRAINED, "spm_unigram", "spm_bpe", "japanese_bert")
ADDED = [
    "art",
    "new york",
    "catdog",
    "US$",
    "東京都",
    "привет",
    "the-cat",
    "きゅ",
    "ΟΔΟΣ",
]


def _sentencepiece(model_type):
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=model,
        model_type=model_type,
        vocab_size=90,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        num_threads=1,
    )
    return SentencepieceVocabulary(model=model.getvalue())


@cache
def small(kind):
    if kind.startswith("spm_"):
        return _sentencepiece(kind.removeprefix("spm_"))
    if kind == "japanese_bert":
        pieces = python_checkpoints.japanese_pieces(" ".join(CORPUS), ["the", "東京"])
        with tempfile.TemporaryDirectory() as folder:
            python_checkpoints.japanese_bert(
                Path(folder), pieces=[*dict.fromkeys(pieces)]
            )
            return HFPieceEncoderLoader(name=folder).load()
    sizes = {"bpe": 290, "wordpiece": 120, "unigram": 100}
    return train_vocabulary(CORPUS, kind, size=sizes.get(kind))


@cache
def edited(kind):
    return edit_vocabulary(small(kind), add=ADDED, remove_regex="[▁Ġ]?th")[0]


def ids(vocabulary, text):
    return vocabulary.encode([text])[0].tolist()


def pieces(vocabulary, text):
    return [vocabulary.pieces[id_] for id_ in ids(vocabulary, text)]
