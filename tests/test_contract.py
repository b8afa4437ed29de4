"""The encoder's contract, for every kind of vocabulary in every mode."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pieces import Vocabulary
from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.encoders import Encoder
from spacy_pieces.encoders.encoder import MODES
from spacy_pieces.vocabularies import memo

from . import checkpoints as ck
from .helpers import FRAGMENTS, any_docs, ids_of, make_doc, piece_spans
from .vocab import kinds

CHECKPOINTS = [ck.BERT_UNCASED, ck.ROBERTA, ck.T5, ck.MODERNBERT]
EDITED = [f"edited {kind}" for kind in ("bpe", "wordpiece", "unigram", "japanese_bert")]
NAMES = [*CHECKPOINTS, *kinds.EVERY, *EDITED]


def vocabulary(name):
    if name in CHECKPOINTS:
        return ck.vocabulary(name)
    return kinds.edited(name.split()[1]) if name in EDITED else kinds.small(name)


@cache
def reloaded(name):
    return Vocabulary.from_bytes(vocabulary(name).to_bytes())


@cache
def used_encoder(name, mode):
    return Encoder(vocabulary(name), mode)


def by_doc(encoded):
    ids, lengths, spans, row_bounds, piece_bounds = encoded
    bounds = zip(pairwise(piece_bounds), pairwise(row_bounds), strict=True)
    return [
        (ids[a:b].tolist(), spans[a:b].tolist(), lengths[c:d].tolist())
        for (a, b), (c, d) in bounds
    ]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", MODES)
@given(batch=st.lists(any_docs, min_size=1, max_size=3))
@settings(max_examples=settings().max_examples // 4)
def test_any_docs(name, mode, batch):
    encoder = used_encoder(name, mode)
    encoded = encoder.encode(batch, spans=True)
    assert encoded.ids.dtype == encoded.lengths.dtype == np.int32
    results = by_doc(encoded)
    for doc, (ids, _, lengths) in zip(batch, results, strict=True):
        assert len(lengths) == len(doc) + 2
        assert sum(lengths) == len(ids)
        assert all(0 <= id_ < len(encoder.vocabulary) for id_ in ids)
        spans = [span[1:] for span in piece_spans(encoder, doc)]
        assert all(0 <= start <= end <= len(doc.text) for start, end in spans)
        assert all(a <= b for (a, _), (b, _) in pairwise(spans))
        if mode == "text":
            assert ids == encoder.encode_strings([doc.text]).ids.tolist()
    # After saving, with nothing cached, and one by one in the other order.
    fresh = Encoder(reloaded(name), mode, preload=False)
    alone = [by_doc(fresh.encode([doc], spans=True))[0] for doc in batch[::-1]]
    assert alone[::-1] == results


@pytest.mark.parametrize("name", [ck.BERT, ck.ROBERTA, ck.T5])
def test_strings_are_the_same_when_their_cache_overflows(name, monkeypatch):
    monkeypatch.setattr(memo, "MAX_ENTRIES", 5)
    texts = [" ".join(FRAGMENTS[first::7]) + " no." for first in range(14)]
    fresh = Vocabulary.from_bytes(ck.vocabulary(name).to_bytes())
    ids, counts = fresh.encode([*texts, "字" * 50])
    wanted = ck.reference(name)([*texts, "字" * 50], add_special_tokens=False).input_ids
    assert [row.tolist() for row in np.split(ids, counts.cumsum()[:-1])] == wanted


@pytest.mark.parametrize("kind", ["bpe", "wordpiece", "unigram"])
@pytest.mark.parametrize("words", [("the", "-", "cat"), ("cat", "!")])
def test_text_mode_finds_an_added_word_across_tokens(kind, words):
    doc = make_doc("a ", *words)
    edited, _ = edit_vocabulary(kinds.small(kind), add=["".join(words)])
    assert (
        ids_of(Encoder(edited, "text"), doc)[-1 - len(edited.closing)]
        == len(edited) - 1
    )
