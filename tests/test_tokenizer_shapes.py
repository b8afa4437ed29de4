"""Tokenizers shaped like those of checkpoints that are too big or not public."""

from copy import copy
from functools import cache

import pytest
from hypothesis import given
from tokenizers import AddedToken, Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

from spacy_pieces.encoders import Encoder
from spacy_pieces.vocabularies.converting import from_tokenizer

from .helpers import FRAGMENTS, any_docs, ids_of, make_doc, piece_spans, token_pieces

CORPUS = [
    *["the cat sat on the mat.\n", "5km, 2000 cats", "do n't, don't", "a, b, c"] * 5,
    " ".join(FRAGMENTS),
    "".join(FRAGMENTS),
]
BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
WORD_SPLIT = r"[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+"
SPACES_TO_MARKS = norm.Replace(" ", "▁")


def bpe(**settings):
    return models.BPE(unk_token="<unk>", **settings)


# Each shape: its kind, model, normaliser and pre-tokenizer.
SHAPES = {
    "prepended mark": (
        "sentencepiece",
        bpe(byte_fallback=True, fuse_unk=True),
        norm.Sequence([norm.Prepend("▁"), SPACES_TO_MARKS]),
        None,
    ),
    "first word marked": (
        "sentencepiece",
        bpe(byte_fallback=True, fuse_unk=True),
        None,
        pre.Metaspace(prepend_scheme="first", split=False),
    ),
    "stripped unigram": (
        "sentencepiece",
        models.Unigram(),
        norm.Sequence([norm.Strip(), norm.NFKC(), norm.Replace(Regex(" {2,}"), " ")]),
        pre.Metaspace(),
    ),
    "marks after punctuation": (
        "sentencepiece",
        models.Unigram(),
        norm.NFKC(),
        pre.Sequence([pre.BertPreTokenizer(), pre.Metaspace()]),
    ),
    "own split pattern": (
        "byte_bpe",
        models.BPE(ignore_merges=True),
        None,
        pre.Sequence(
            [
                pre.Split(Regex(WORD_SPLIT), "isolated"),
                pre.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        ),
    ),
    "prefix space": ("byte_bpe", models.BPE(), None, pre.ByteLevel()),
    "pieces across spaces": (
        "byte_bpe",
        models.BPE(),
        None,
        pre.ByteLevel(add_prefix_space=False, use_regex=False),
    ),
    "word ends marked": (
        "bpe",
        bpe(end_of_word_suffix="</w>"),
        norm.Lowercase(),
        pre.BertPreTokenizer(),
    ),
    "wordpiece over punctuation": (
        "wordpiece",
        models.WordPiece(unk_token="<unk>"),
        None,
        pre.Whitespace(),
    ),
    "words": ("word", models.WordLevel(unk_token="<unk>"), None, pre.Whitespace()),
}


@cache
def build(shape, added=("US$",)):
    """A trained tokenizer, and its `text` and `context` encoders."""
    kind, model, normalizer, splitter = SHAPES[shape]
    model = copy(model)  # training fills it
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizer
    # As in SentencePiece, pieces are learnt within words, then used on whole texts.
    within_words = isinstance(model, models.BPE) and model.byte_fallback
    tokenizer.pre_tokenizer = pre.Metaspace() if within_words else splitter
    settings = {"vocab_size": 700, "special_tokens": ["<unk>"], "show_progress": False}
    if isinstance(model, models.Unigram):
        trainer = trainers.UnigramTrainer(unk_token="<unk>", **settings)
    elif isinstance(model, models.BPE):
        if kind == "byte_bpe":
            settings["initial_alphabet"] = pre.ByteLevel.alphabet()
        if model.end_of_word_suffix:
            settings["end_of_word_suffix"] = model.end_of_word_suffix
        settings["special_tokens"] += BYTES * within_words
        trainer = trainers.BpeTrainer(**settings)
    elif kind == "wordpiece":
        trainer = trainers.WordPieceTrainer(**settings)
    else:
        trainer = trainers.WordLevelTrainer(**settings)
    tokenizer.train_from_iterator(CORPUS, trainer)
    trained, tokenizer = tokenizer, Tokenizer(tokenizer.model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = trained.normalizer, splitter
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in added])
    vocabulary = from_tokenizer(tokenizer)
    return tokenizer, Encoder(vocabulary, "text"), Encoder(vocabulary, "context")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_kind_goes_by_what_the_tokenizer_is(shape):
    assert build(shape)[1].vocabulary.kind == SHAPES[shape][0]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("added", [(), ("US$",)])
@given(doc=any_docs)
def test_any_doc(shape, added, doc):
    tokenizer, by_text, by_context = build(shape, added)
    wanted = tokenizer.encode(doc.text).ids
    assert ids_of(by_text, doc) == wanted
    assert by_text.vocabulary.encode([doc.text])[0].tolist() == wanted
    for token, start, end in piece_spans(by_context, doc):
        assert token.idx <= start <= end <= token.idx + len(token)


@pytest.mark.parametrize("shape", [s for s in SHAPES if s != "pieces across spaces"])
def test_context_mode_keeps_the_ids_where_nothing_crosses(shape):
    tokenizer, _, by_context = build(shape)
    doc = make_doc("the ", "cat ", " ", "US$", "sat ", "(", "the", ") ", "\n", "mat ")
    assert ids_of(by_context, doc) == tokenizer.encode(doc.text).ids


def test_only_tokens_under_a_crossing_piece_are_split_anew():
    encoder = build("word ends marked")[2]
    assert token_pieces(encoder, make_doc("the ", "c", "at ", "sat")) == [
        ["the</w>"],
        ["c</w>"],
        ["at</w>"],
        ["sat</w>"],
    ]
