"""What holds for any text under any tokenization."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_pieces.encoders import Encoder, cache, table
from spacy_pieces.encoders.encoder import MODES

from . import checkpoints as ck
from .helpers import (
    FRAGMENTS,
    any_docs,
    docs,
    id_rows,
    ids_of,
    make_doc,
    piece_spans,
    texts,
)

FAMILIES = [ck.BERT, ck.ROBERTA, ck.T5]
CHECKPOINTS = [*FAMILIES, ck.BERT_UNCASED, ck.XLMR, ck.ALBERT, ck.MODERNBERT, ck.SMOLLM]


@pytest.mark.parametrize("name", CHECKPOINTS)
@given(doc=any_docs)
def test_text_mode_gives_the_checkpoints_ids(name, doc):
    wanted = ck.reference(name)(doc.text).input_ids
    assert ids_of(ck.encoder(name, "text"), doc) == wanted
    assert ck.encoder(name, "text").encode_strings([doc.text]).ids.tolist() == wanted


@pytest.mark.parametrize("name", CHECKPOINTS)
@given(doc=docs())
def test_no_piece_crosses_a_boundary_in_context_mode(name, doc):
    encoder = ck.encoder(name)
    assert len(id_rows(encoder, doc)) == len(doc) + 2
    spans = piece_spans(encoder, doc)
    for token, start, end in spans:
        assert token.idx <= start <= end <= token.idx + len(token)
    starts = [start for _, start, _ in spans]
    assert starts == sorted(starts)


@pytest.mark.parametrize("name", CHECKPOINTS)
@given(text=texts)
def test_context_mode_gives_the_checkpoints_ids_for_spaced_words(name, text):
    doc = make_doc(*[word + " " for word in text.split(" ") if word], "end")
    if not any(token.is_space for token in doc) or name != ck.MODERNBERT:
        assert ids_of(ck.encoder(name), doc) == ck.reference(name)(doc.text).input_ids


@pytest.mark.parametrize("name", [ck.ROBERTA, ck.GPT2])
@pytest.mark.parametrize("mode", ["context", "text"])
@given(doc=docs())
def test_byte_bpe_decodes_to_the_text(name, mode, doc):
    assert ck.vocabulary(name).decode(ids_of(ck.encoder(name, mode), doc)) == doc.text


@pytest.mark.parametrize("name", [ck.BERT, ck.T5, ck.MODERNBERT, ck.ALBERT])
@given(text=texts, more=st.lists(st.integers(0, 28_000), max_size=5))
def test_decoding_is_the_checkpoints(name, text, more):
    ids = more + ck.reference(name)(text).input_ids + more
    for skip in (True, False):
        assert ck.vocabulary(name).decode(ids, skip_control=skip) == ck.reference(
            name
        ).decode(ids, skip_special_tokens=skip, clean_up_tokenization_spaces=False)


@pytest.mark.parametrize("name", FAMILIES)
@given(doc=docs())
def test_token_mode_is_the_checkpoint_on_split_words(name, doc):
    reference = ck.reference(name, add_prefix_space=True)
    wanted = [reference(t.text, add_special_tokens=False).input_ids for t in doc]
    assert id_rows(ck.encoder(name, "token"), doc)[1:-1] == wanted


def random_docs(count):
    rng = random.Random(0)
    return [
        make_doc(
            *[rng.choice(FRAGMENTS) + rng.choice(["", " "]) for _ in range(index % 9)]
        )
        for index in range(count)
    ]


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize("mode", MODES)
def test_the_cache_never_changes_a_result(name, mode, monkeypatch):
    def results(encoder, batch):
        encoded = encoder.encode(batch, spans=True)
        return encoded.ids.tolist(), encoded.lengths.tolist(), encoded.spans.tolist()

    sample = random_docs(240)
    batches = [sample[first : first + 3] for first in range(0, len(sample), 3)]
    preloaded = ck.encoder(name, mode)
    preloaded.encode(sample[::-1])
    warm = [results(preloaded, batch) for batch in batches]

    monkeypatch.setattr(table, "MAX_ROWS", 0)  # forgets after every call
    encoder = Encoder(ck.vocabulary(name), mode, preload=False)
    pinned = len(encoder._cache.table)
    assert [results(encoder, batch) for batch in batches] == warm
    assert len(encoder._cache.table) == pinned

    monkeypatch.setattr(table, "MAX_ROWS", 150)
    monkeypatch.setattr(table, "_SLOT_MASK", 63)  # most keys collide
    monkeypatch.setattr(cache, "_MANY", 4)
    encoder = Encoder(ck.vocabulary(name), mode, preload=False)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(results, [encoder] * 160, batches * 2)) == warm * 2
