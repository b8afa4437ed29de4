"""PinyinEmbed.v1."""

from pathlib import Path

import numpy as np
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Adam, fix_random_seed

from spacy_pieces.encoders.architectures import piece_encoder
from spacy_pieces.layers.pooling import POOLINGS
from spacy_pieces.pinyin.architectures import pinyin_embed, pinyin_encoder

from ..checkpoints import BERT_CHINESE, GPT2
from .models import glued, pieces_model


def embed(name=BERT_CHINESE, mode="context", **settings):
    fix_random_seed(0)
    return pinyin_embed(pieces_model(name, mode), width=8, **settings).initialize()


def test_tokens_that_sound_the_same_have_the_same_vector():
    (vectors,) = embed().predict([glued("银行，航，形")])
    assert vectors.shape == (6, 8)
    np.testing.assert_array_equal(vectors[1], vectors[3])
    assert not np.allclose(vectors[1], vectors[5])
    (vectors,) = embed(context=False).predict([glued("银行，航，形")])
    np.testing.assert_array_equal(vectors[1], vectors[5])


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize(("name", "mode"), [(BERT_CHINESE, "text"), (GPT2, "context")])
def test_empty_and_blank_input(name, mode, pooling):
    model, empty = embed(name, mode, pooling=pooling), Doc(Vocab())
    for docs in ([], [empty], [glued([" "])], [glued(["\u200b", "银行"]), empty]):
        vectors, backprop = model.begin_update(docs)
        assert [v.shape for v in vectors] == [(len(doc), 8) for doc in docs]
        assert all(np.isfinite(v).all() for v in vectors)
        assert backprop(vectors) == []


def test_it_learns_and_keeps_what_it_learnt():
    model, docs = embed(), [glued(["银行", "行走", "猫"]), glued("猫很重")]
    targets = np.random.default_rng(0).normal(size=(6, 8)).astype("f")
    targets[3] = targets[2]
    optimizer, losses = Adam(0.03), []
    for _ in range(150):
        vectors, backprop = model.begin_update(docs)
        errors = np.concatenate(vectors) - targets
        backprop([errors[:3], errors[3:]])
        model.finish_update(optimizer)
        losses.append((errors**2).mean())
    assert losses[-1] < losses[0] / 20
    loaded = pinyin_embed(piece_encoder(), width=8).from_bytes(model.to_bytes())
    np.testing.assert_array_equal(loaded.predict(docs)[0], model.predict(docs)[0])


def test_a_pinyin_encoder_brings_its_settings():
    encoder = pinyin_encoder(pieces_model(), context=False)
    (vectors,) = pinyin_embed(encoder).initialize().predict([glued("银行形")])
    np.testing.assert_array_equal(vectors[1], vectors[2])
    with pytest.raises(ValueError, match="one place"):
        pinyin_embed(encoder, source="dictionary")


def test_stored_weights_give_the_same_vectors():
    path = Path(__file__).parents[1] / "fixtures" / "pinyin-embed-v1.bin"
    model = pinyin_embed(piece_encoder(), width=3).from_disk(path)
    expected = [[-1.4125, 0.6467, 0.7659], [-0.6839, 1.414, -0.73]]
    np.testing.assert_allclose(model.predict([glued("银行")])[0], expected, atol=1e-3)


def test_a_newer_format_is_refused():
    model = embed()
    model.attrs["format"].version += 1
    with pytest.raises(ValueError, match=r"PinyinEmbed.*version 2.*Upgrade"):
        pinyin_embed(piece_encoder(), width=8).from_bytes(model.to_bytes())
