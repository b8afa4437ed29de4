"""Converted pipelines predict as their sources do, and go on training."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin
from thinc.api import Config

from spacy_pieces.accelerate.conversion import accelerate
from spacy_pieces.transformer.engine import Engine
from spacy_pieces.transformer.kernels import has_fast_bfloat16

from . import pipelines
from .pipelines import CURATED, TEXTS, assert_same, predictions

FIXTURE = Path(__file__).parents[1] / "fixtures" / "accelerated-v1.zip"


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """Converts, and checks that our engine then gives the same predictions."""
    calls, predict = [], Engine.predict
    monkeypatch.setattr(Engine, "predict", lambda *a: calls.append(1) or predict(*a))

    def run(nlp, texts=TEXTS):
        nlp.to_disk(tmp_path / "source")
        accelerate(tmp_path / "source", tmp_path / "out")
        converted = spacy.load(tmp_path / "out")
        assert_same(predictions(converted, texts), predictions(nlp, texts))
        assert calls
        return converted

    return run


@pytest.mark.parametrize("method", ["mean", "max", "first", "last", "sum"])
def test_curated_listeners(convert, loaders, method):
    listener = pipelines.curated_listener({"@layers": f"reduce_{method}.v1"})
    nlp = pipelines.curated_pipeline(pipelines.curated_model(), loaders, listener)
    convert(nlp, TEXTS if method in ("mean", "sum") else TEXTS[:2])


def test_curated_with_a_mix_of_layers(convert, loaders):
    listener = pipelines.curated_listener() | {
        "@architectures": f"{CURATED}.ScalarWeightingListener.v1",
        "weighting": {"@architectures": f"{CURATED}.ScalarWeight.v1", "num_layers": 2},
    }
    model = pipelines.curated_model("albert")
    nlp = pipelines.curated_pipeline(model, loaders, listener, all_layer_outputs=True)
    convert(nlp, TEXTS[:2])


@pytest.mark.parametrize("already_converted", [False, True])
def test_replaced_listeners(convert, saved, tmp_path, kind, already_converted):
    nlp = spacy.load(saved / kind)
    if already_converted:
        nlp = accelerate(saved / kind, tmp_path / "first")
    expected = predictions(nlp)
    for name in ("tagger", "textcat"):
        nlp.replace_listeners("transformer", name, ["model.tok2vec"])
    nlp.remove_pipe("transformer")
    assert_same(predictions(convert(nlp)), expected)


@pytest.mark.parametrize(
    ("spans", "inline"),
    [("sent", None), ("doc", None), ("strided", 1), ("doc", 2), ("sent", 3)],
)
def test_spans_and_inline_transformers(convert, checkpoint, spans, inline):
    # The first text is longer than the checkpoint's 48 pieces: doc spans are cut.
    texts = [text for text in TEXTS if text]
    convert(pipelines.transformers_pipeline(checkpoint, spans, inline), texts)


@pytest.mark.parametrize("model_type", ["bert", "roberta", "albert", "deberta-v2"])
def test_trf_data_is_kept(convert, tmp_path, model_type):
    folder = pipelines.save_checkpoint(tmp_path / "checkpoint", model_type)
    settings = {"transformer_config": {"output_hidden_states": True}}
    nlp = pipelines.transformers_pipeline(folder, **settings)
    new, old = (each(TEXTS[3] * 2)._.trf_data for each in (convert(nlp), nlp))
    assert new.wordpieces.strings == old.wordpieces.strings
    assert new.align.data.tolist() == old.align.data.tolist()
    assert list(new.model_output) == list(old.model_output)
    real = old.wordpieces.attention_mask > 0
    assert not real.all()
    for key, expected in old.model_output.items():
        actual, expected = np.array(new.model_output[key]), np.array(expected)
        if key != "pooler_output":
            actual, expected = actual[..., real, :], expected[..., real, :]
        assert_same(actual, expected, 1e-4)


def test_text_that_spells_the_padding_piece(convert, tmp_path):
    folder = pipelines.save_checkpoint(tmp_path / "checkpoint", "roberta")
    nlp = pipelines.transformers_pipeline(folder)
    texts = ["the [PAD] cat sat"]
    assert_same(predictions(convert(nlp), texts), predictions(nlp, texts))


def test_bfloat16_is_close_and_can_be_undone_at_load(saved, tmp_path, kind):
    expected = predictions(spacy.load(saved / kind))
    rounded = predictions(
        accelerate(saved / kind, tmp_path / "out", precision="bfloat16")
    )
    assert_same(rounded, expected, 0.02)
    assert (abs(rounded - expected).max() > 1e-5) == has_fast_bfloat16()
    section = "model.with_spans" if kind == "curated" else "model"
    override = {f"components.transformer.{section}.precision": "float32"}
    assert_same(predictions(spacy.load(tmp_path / "out", config=override)), expected)


def test_predictions_follow_new_weights(saved, tmp_path, kind):
    nlp, original = accelerate(saved / kind, tmp_path / "out"), spacy.load(saved / kind)
    first_weights, before = original.to_bytes(), predictions(nlp)
    optimizer = nlp.resume_training()
    optimizer.learn_rate = 0.02
    nlp.update(pipelines.examples(nlp), sgd=False)
    predictions(nlp)  # between the backward pass and the update
    for _, component in nlp.pipeline:
        component.finish_update(optimizer)
    after = predictions(nlp)
    assert abs(after - before).max() > 1e-3
    assert_same(after, predictions(original.from_bytes(nlp.to_bytes())))
    assert_same(predictions(nlp.from_bytes(first_weights)), before)


def test_spacy_train_goes_on_from_the_converted_pipeline(saved, tmp_path, kind):
    nlp = accelerate(saved / kind, tmp_path / "out")
    corpus = str(tmp_path / "corpus.spacy")
    DocBin(docs=[eg.reference for eg in pipelines.examples(nlp)]).to_disk(corpus)
    config = {
        "paths": {"train": corpus, "dev": corpus},
        "nlp": {"lang": "xx", "pipeline": nlp.pipe_names},
        "components": {name: {"source": str(nlp.path)} for name in nlp.pipe_names},
        "training": {"max_steps": 3, "seed": 0, "gpu_allocator": None},
    }
    Config(config).to_disk(tmp_path / "more.cfg")
    spacy_train(tmp_path / "more.cfg", tmp_path / "more")
    trained = spacy.load(tmp_path / "more" / "model-last")
    assert "spacy-pieces." in trained.config.to_str()
    assert not torch.equal(weights(trained), weights(nlp))


def weights(nlp):
    (shim,) = [s for n in nlp.get_pipe("transformer").model.walk() for s in n.shims]
    return torch.cat([parameter.flatten() for parameter in shim._model.parameters()])


def test_pickling_and_processes(saved, tmp_path, kind):
    nlp = accelerate(saved / kind, tmp_path / "out")
    expected = predictions(nlp)
    if kind == "transformers":  # curated's own piece encoders don't pickle
        assert_same(predictions(pickle.loads(pickle.dumps(nlp))), expected)
    docs = nlp.pipe(TEXTS[:2], n_process=2, batch_size=1)
    tags = [[token.tag_ for token in doc] for doc in docs]
    assert tags == [[token.tag_ for token in nlp(text)] for text in TEXTS[:2]]


def test_pipelines_from_the_first_release_still_predict_the_same(tmp_path, kind):
    shutil.unpack_archive(FIXTURE, tmp_path)
    expected = json.loads((tmp_path / "predictions.json").read_text())[kind]
    assert_same(predictions(spacy.load(tmp_path / kind), TEXTS[:2]), expected)


def test_whitespace_alone_is_tagged(source, tmp_path):
    assert accelerate(source, tmp_path / "out")("\n")[0].tag_


def test_other_settings_stay_as_written(source, tmp_path):
    text = (source / "config.cfg").read_text()
    text = text.replace('neg_prefix = "!"', 'neg_prefix = "US$ 5%"')
    text = text.replace("stride = 8", "stride = ${system.step}")
    text = text.replace("[system]", "[system]\nstep = 8")
    (source / "config.cfg").write_text(text, encoding="utf-8-sig", newline="\r\n")
    accelerate(source, tmp_path / "out")
    written = (tmp_path / "out" / "config.cfg").read_text()
    assert 'neg_prefix = "US$ 5%"' in written
    assert "stride = ${system.step}" in written
