"""Training a vocabulary, and editing one. Needs keras, model2vec and skeletoken."""

import io
import logging
import os
import re
from functools import partial

from harness import Case
from peers import auto_tokenizer, vocabulary
from sentencepiece import SentencePieceTrainer
from tokenizers import implementations

from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.training import train_vocabulary

SENTENCES, SIZE, WORDS = 1000, 4000, 2000
UNUSED = r"\[unused\d+\]"
TOKENIZERS = {
    "bpe": implementations.ByteLevelBPETokenizer,
    "wordpiece": partial(implementations.BertWordPieceTokenizer, lowercase=False),
    "unigram": implementations.SentencePieceUnigramTokenizer,
}


def keras_fit(texts, kind):
    os.environ["KERAS_BACKEND"] = "torch"
    from keras.src.legacy.preprocessing.text import Tokenizer

    settings = {"oov_token": "<unk>", "char_level": kind == "char"}
    return lambda: Tokenizer(SIZE, **settings).fit_on_texts(texts)


def tokenizers_train(texts, kind):
    """As ours, it keeps every character and takes pairs that occur once."""
    settings = {"vocab_size": SIZE, "show_progress": False}
    settings |= {} if kind == "unigram" else {"min_frequency": 1}
    settings |= {"limit_alphabet": SIZE} if kind == "wordpiece" else {}
    return lambda: TOKENIZERS[kind]().train_from_iterator(texts, **settings)


def sentencepiece_train(texts, kind):
    return lambda: SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=io.BytesIO(),
        model_type=kind,
        vocab_size=SIZE,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=os.cpu_count(),
        minloglevel=2,
    )


def train(texts, kind):
    return lambda: train_vocabulary(texts, kind, size=SIZE)


def training_cases(texts):
    keras, tokenizers = {"Keras": keras_fit}, {"tokenizers": tokenizers_train}
    both = tokenizers | {"sentencepiece": sentencepiece_train}
    for kind, trainers in {
        "word": keras,
        "char": keras,
        "bpe": both,
        "wordpiece": tokenizers,
        "unigram": both,
    }.items():
        peers = {name: partial(setup, texts, kind) for name, setup in trainers.items()}
        ours = partial(train, texts, kind)
        yield Case(f"train, `{kind}`", f"{SENTENCES:,} sentences", "", ours, peers)


def edit(words):
    """Each edit is timed until it has encoded a first text."""
    base = vocabulary("BERT")

    def run():
        edited, _ = edit_vocabulary(base, add=words, remove_regex=UNUSED)
        edited.encode(["ready"])

    return run


def model2vec_edit(words):
    from model2vec.distill.distillation import _prepare_tokenizer

    for name in ("model2vec", "skeletoken"):
        logging.getLogger(name).setLevel(logging.ERROR)
    base = auto_tokenizer("BERT")

    def run():
        _, model = _prepare_tokenizer(base, words, re.compile(UNUSED))
        model.to_tokenizer().encode("ready")

    return run


def cases(corpus):
    yield from training_cases(corpus.sentences[:SENTENCES])
    words = [*dict.fromkeys(t.text for doc in corpus.docs[:SENTENCES] for t in doc)]
    ours, theirs = (partial(setup, words[:WORDS]) for setup in (edit, model2vec_edit))
    yield Case("edit", f"up to {WORDS:,} words", "BERT", ours, {"model2vec": theirs})
