import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_pieces import get_vocabulary
from spacy_pieces.layers import piece_table
from spacy_pieces.layers.pooling import POOLINGS
from spacy_pieces.layers.projection import build_projection, project

from .tiny import (
    HASHED,
    PIECES,
    ROOT,
    TABLE,
    TAGGED,
    WIDTH,
    block,
    build,
    encoder_block,
    examples,
    hub_loader,
    save_checkpoint,
    table_of,
    tags,
    trained_tagger,
)

english = spacy.blank("en")


def docs(*texts):
    return list(english.pipe(texts))


@pytest.fixture(scope="module")
def model(checkpoint):
    built = build(name=checkpoint, pooling=list(POOLINGS), features=HASHED)
    return built.initialize(docs("a cat"))


def test_output_is_the_pooled_projection_of_the_checkpoints_rows(checkpoint):
    model = build(name=checkpoint).initialize()
    np.testing.assert_array_equal(table_of(model), TABLE[: len(PIECES)])
    rows = model.layers[2].predict(TABLE)
    cat, plural, sat = map(PIECES.index, ["cat", "##s", "sat"])
    (found,) = model.predict(docs("cats \u200b sat"))
    expected = [(rows[cat] + rows[plural]) / 2, np.zeros(WIDTH), rows[sat]]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_features_tell_apart_what_the_pieces_cannot(checkpoint, model):
    (plain,) = build(name=checkpoint).initialize().predict(docs("Zebra 12"))
    (combined,) = model.predict(docs("Zebra 12"))
    assert np.allclose(*plain) and not np.allclose(*combined)


@given(st.lists(st.text("acdgost .\n\u200b", max_size=12), max_size=4))
def test_vectors_do_not_depend_on_the_batch(model, texts):
    for doc, found in zip(docs(*texts), model.predict(docs(*texts)), strict=True):
        assert found.shape == (len(doc), WIDTH)
        np.testing.assert_allclose(found, model.predict([doc])[0], atol=1e-4)


@pytest.mark.parametrize("mode", ["context", "text"])
@pytest.mark.parametrize("pooling", [*POOLINGS, ["mean", "last"]], ids=str)
def test_gradients_are_the_numerical_ones(checkpoint, pooling, mode):
    spacy.util.fix_random_seed(0)
    batch = docs("the cats sat \u200b", "", "dogs dogings cat")
    batch.append(spacy.tokens.Doc(english.vocab, ["c", "ats"], [False, False]))
    encoder = encoder_block(None, mode=mode)
    settings = {"pooling": pooling, "encoder": encoder, "features": HASHED}
    model = build(name=checkpoint, frozen=False, **settings).initialize(batch)
    outputs, backprop = model.begin_update(batch)
    d_outputs = [np.random.normal(size=out.shape).astype("f") for out in outputs]
    backprop(d_outputs)

    def loss(layer, name, value):
        layer.set_param(name, value.astype("f"))
        return (np.vstack(model.predict(batch)) * np.vstack(d_outputs)).sum(dtype="d")

    for layer in model.walk():
        for name in layer.param_names:
            value = layer.get_param(name)
            step = 1e-4 * np.random.normal(size=value.shape)
            rise = loss(layer, name, value + step) - loss(layer, name, value - step)
            layer.set_param(name, value)
            expected = pytest.approx(rise / 2, rel=0.03, abs=1e-5)
            assert (layer.get_grad(name) * step).sum() == expected, (layer.name, name)


@pytest.mark.parametrize(
    "texts",
    [[], [""], ["", "a cat", ""], [" ", "\n\n"], ["\u200b"], ["a" * 100_000]],
    ids=["no docs", "empty", "mixed", "whitespace", "deleted", "huge token"],
)
def test_odd_batches_go_forward_and_backward(checkpoint, texts):
    settings = {"pooling": list(POOLINGS), "features": HASHED, "frozen": False}
    model = build(name=checkpoint, **settings).initialize(docs("a"))
    batch = docs(*texts)
    outputs, backprop = model.begin_update(batch)
    assert [out.shape for out in outputs] == [(len(doc), WIDTH) for doc in batch]
    backprop([np.ones_like(out) for out in outputs])
    gradients = [gradient for _, gradient in model.get_gradients().values()]
    assert all(np.isfinite(array).all() for array in [*outputs, *gradients])


@pytest.mark.parametrize(("frozen", "moves"), [(None, 0), (True, 0), (False, 1)])
def test_a_checkpoints_embeddings_move_only_on_request(checkpoint, frozen, moves):
    nlp = trained_tagger(name=checkpoint, frozen=frozen)
    assert tags(nlp) == TAGGED
    table = table_of(nlp.get_pipe("tok2vec").model)
    assert (table != TABLE[: len(table)]).any() == moves


def test_trains_from_scratch(checkpoint):
    encoder = encoder_block(hub_loader(checkpoint))
    nlp = trained_tagger(encoder=encoder)
    model = nlp.get_pipe("tok2vec").model
    before = table_of(model).copy()
    nlp.update(examples(nlp))
    assert before.shape == (len(PIECES), WIDTH)
    assert (table_of(model) != before).any()
    assert tags(nlp) == TAGGED


def test_follows_an_edited_vocabulary(checkpoint):
    loader = {
        "@model_loaders": "spacy-pieces.EditedLoader.v1",
        "base": hub_loader(checkpoint),
        "add": ["dogs", "zebra", "yak", "okapi"],
        "remove_regex": "the",
    }
    model = build(name=checkpoint, encoder=encoder_block(loader)).initialize()
    rows = dict(zip(get_vocabulary(model).pieces, table_of(model), strict=True))
    old = dict(zip(PIECES, TABLE, strict=False))
    assert "the" not in rows
    np.testing.assert_array_equal(rows["cat"], old["cat"])
    np.testing.assert_allclose(rows["dogs"], (old["dog"] + old["##s"]) / 2)


def test_pipeline_survives_saving_pickling_threads_and_processes(tmp_path):
    (folder := tmp_path / "checkpoint").mkdir()
    nlp = trained_tagger(name=save_checkpoint(folder), features=HASHED)
    shutil.rmtree(folder)
    assert tags(nlp) == TAGGED
    odd = [Example.from_dict(doc, {}) for doc in map(nlp.make_doc, ["", " "])]
    nlp.update([*odd, *examples(nlp)])
    nlp.to_disk(tmp_path / "saved")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tags, [nlp] * 8)) == [TAGGED] * 8
    loaded = spacy.load(tmp_path / "saved")
    assert tags(loaded, n_process=2) == TAGGED
    assert tags(loaded) == tags(pickle.loads(pickle.dumps(loaded))) == TAGGED
    loaded.replace_listeners("tok2vec", "tagger", ["model.tok2vec"])
    loaded.remove_pipe("tok2vec")
    assert tags(loaded) == TAGGED


def test_frozen_can_be_overridden_at_load(checkpoint, tmp_path):
    trained_tagger(name=checkpoint).to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.tok2vec.model.frozen": False})
    for _ in range(2):  # a listener's gradient is applied one update later
        nlp.update(examples(nlp))
    assert (table_of(nlp.get_pipe("tok2vec").model) != TABLE[: len(PIECES)]).any()


def test_opens_format_version_1():
    model = build(name="gone", pooling=["mean", "last"])
    model.from_disk(ROOT / "tests/fixtures/piece_embed_v1.bin")
    np.testing.assert_array_equal(table_of(model), TABLE[: len(PIECES)])
    (found,) = model.predict(docs("the cats"))
    np.testing.assert_allclose(found[:, 0], [0.1377, 0.1161], atol=1e-4)


def test_refuses_a_newer_format(checkpoint, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(piece_table.TableSettings, "version", 2)
        data = build(name=checkpoint).initialize().to_bytes()
    with pytest.raises(ValueError, match="Upgrade spacy-pieces"):
        build(name=checkpoint).from_bytes(data)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": None}, "needs the `name`"),
        ({"pooling": "sum"}, "Unknown pooling"),
        ({"pooling": []}, "Unknown pooling"),
        ({"width": 0}, "width is 0"),
        ({"features": {**HASHED, "width": 4}}, "Set `width = 8`"),
        ({"name": None, "encoder": encoder_block(None)}, "no vocabulary"),
    ],
)
def test_bad_settings(checkpoint, settings, message):
    with pytest.raises(ValueError, match=message):
        build(**{"name": checkpoint, **settings}).initialize(docs("a"))


def test_refuses_another_checkpoints_vocabulary(checkpoint, tmp_path):
    other = save_checkpoint(tmp_path, pieces=PIECES[:5] + PIECES[:4:-1])
    with pytest.raises(ValueError, match="other pieces' embeddings"):
        build(name=checkpoint, encoder=encoder_block(hub_loader(other))).initialize()


def test_refuses_too_few_rows(tmp_path):
    with pytest.raises(ValueError, match="embeddings for 9"):
        build(name=save_checkpoint(tmp_path, table=TABLE[:9])).initialize()


def test_unsourced_frozen_component_names_the_remedy(checkpoint):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": block(name=checkpoint)})
    with pytest.raises(ValueError, match="frozen=true"):
        nlp("a cat")


def test_the_projection_predicts_as_its_thinc_layers_do():
    random = np.random.default_rng(0)
    X, dY = random.normal(2, 3, (2, 5, 12)).astype("f")
    X[0] = 0
    model = build_projection(12).initialize(X)
    for layer in model.layers:
        for name in layer.param_names:
            shape = layer.get_param(name).shape
            layer.set_param(name, random.normal(size=shape).astype("f"))
    expected, backprop = model(X, False)
    found, own_backprop = project(model, X, False)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_array_equal(own_backprop(dY), backprop(dY))
