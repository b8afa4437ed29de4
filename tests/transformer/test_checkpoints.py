import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import spacy
import torch
from numpy.testing import assert_allclose
from spacy.tokens import Doc
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForTokenClassification,
    AutoTokenizer,
    T5Config,
    T5ForConditionalGeneration,
)

from spacy_pieces.encoders import get_vocabulary
from spacy_pieces.transformer.architectures import transformer
from spacy_pieces.transformer.model import get_shim

from .. import checkpoints
from .tiny import PACKED, PADDED, PIECES, WIDTH, build, docs, save_checkpoint

REAL = [
    checkpoints.BERT,
    checkpoints.ROBERTA,
    checkpoints.XLMR,
    "distilbert/distilbert-base-uncased",
    checkpoints.MINILM,
    checkpoints.MPNET,
    checkpoints.ALBERT,
    checkpoints.MODERNBERT,
]


@pytest.fixture
def folder(bert, tmp_path):
    """A checkpoint to damage."""
    return Path(shutil.copytree(bert, tmp_path / "checkpoint"))


def vectors(model, text="the cats sat"):
    return model.predict(docs(text))[0]


def reloaded(model, **settings):
    empty = transformer(name="never read", width=WIDTH, **settings)
    return empty.from_bytes(model.to_bytes())


def edit_config(folder, **values):
    path = folder / "config.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **values}))


@pytest.mark.parametrize("name", REAL)
def test_real_checkpoints_match_automodel(name):
    words = ["Zebras", "seldom", "outmanoeuvre", "the", "lions", "of", "Ngorongoro"]
    doc = Doc(spacy.vocab.Vocab(), words, [True] * 6 + [False])
    width = AutoConfig.from_pretrained(name).hidden_size
    model = transformer(name=name, width=width, keep_vectors=True).initialize()
    model.predict([doc, *docs("Short")])
    inputs = AutoTokenizer.from_pretrained(name)(doc.text, return_tensors="pt")
    with torch.no_grad():
        expected = AutoModel.from_pretrained(name)(**inputs).last_hidden_state[0]
    assert_allclose(doc._.piece_vectors, expected[1:-1], atol=1e-3)
    assert_allclose(doc._.marker_vectors, expected[[0, -1]], atol=1e-3)


@pytest.mark.parametrize("family", PACKED + PADDED)
def test_every_family_saves_and_loads(tmp_path, family):
    model = build(save_checkpoint(tmp_path, family))
    twin = reloaded(model)
    assert np.array_equal(vectors(twin), vectors(model))
    assert twin.to_bytes() == model.to_bytes()
    assert str(tmp_path).encode() not in model.to_bytes()


def test_t5_gives_its_encoder(folder):
    config = T5Config(
        vocab_size=len(PIECES), d_model=WIDTH, d_kv=4, d_ff=8, num_layers=1
    )
    t5 = T5ForConditionalGeneration(config).eval()
    t5.save_pretrained(folder)
    ids = torch.tensor([[PIECES.index(piece) for piece in ("[CLS]", "cat", "[SEP]")]])
    expected = t5.encoder(ids).last_hidden_state[0, 1:2].detach()
    assert_allclose(vectors(reloaded(build(str(folder))), "cat"), expected, atol=1e-4)


def test_a_task_head_is_dropped(tmp_path):
    model = build(save_checkpoint(tmp_path, auto=AutoModelForTokenClassification))
    stored = safetensors.torch.load_file(tmp_path / "model.safetensors")
    assert "classifier.weight" in stored
    encoder = {k[5:]: v for k, v in stored.items() if k.startswith("bert.")}
    torch.testing.assert_close(dict(get_shim(model).module.state_dict()), encoder)


def test_missing_encoder_weights_are_an_error(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    del weights["encoder.layer.1.output.dense.weight"]
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    with pytest.raises(ValueError, match=r"encoder\.layer\.1\.output\.dense\.weight"):
        build(str(folder))


def test_pickled_weights_are_never_opened(folder):
    weights = safetensors.torch.load((folder / "model.safetensors").read_bytes())
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    with pytest.raises(FileNotFoundError, match=r"pickle can run code.*refs/pr/N"):
        build(str(folder))
    index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "pytorch_model.bin")}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(ValueError, match="not a safetensors file"):
        build(str(folder))


def test_sharded_half_precision_weights(bert, folder):
    (folder / "model.safetensors").unlink()
    AutoModel.from_pretrained(bert).half().save_pretrained(folder, max_shard_size=4000)
    found = vectors(reloaded(build(str(folder))))
    assert_allclose(found, vectors(build(bert)), atol=0.02)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x10\0\0\0\0\0\0\0{", "cut off"),
    ],
)
def test_damaged_weights(folder, content, message):
    (folder / "model.safetensors").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        build(str(folder))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"auto_map": {"AutoModel": "own.Model"}}, "never runs remote code"),
        ({"model_type": "own-bert"}, "never runs remote code"),
        ({"model_type": "bart", "d_model": WIDTH}, "not a text encoder"),
        ({"model_type": "vit"}, "not a text encoder"),
        ({"quantization_config": {"bits": 4}}, "quantized"),
        ({"intermediate_size": 99}, "wrong shape"),
    ],
)
def test_refused_configs(folder, values, message):
    edit_config(folder, **values)
    with pytest.raises(ValueError, match=message):
        build(str(folder))


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
def test_a_config_cannot_choose_the_attention_code(bert, folder, key):
    edit_config(folder, **{key: "no_such_kernel"})
    assert np.array_equal(vectors(build(str(folder))), vectors(build(bert)))


def test_transformer_config_overrides_the_checkpoints(bert):
    model = build(bert, transformer_config={"num_hidden_layers": 1})
    assert np.array_equal(vectors(reloaded(model)), vectors(build(bert, layers=1)))


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert"])
def test_embeddings_follow_an_edited_vocabulary(tmp_path, family):
    checkpoint = save_checkpoint(tmp_path, family)
    loader = {
        "@model_loaders": "spacy-pieces.EditedLoader.v1",
        "base": {
            "@model_loaders": "spacy-pieces.HFPieceEncoderLoader.v1",
            "name": checkpoint,
        },
        "add": ["dogs"],
        "remove_regex": "the|Paris",
    }
    encoder = {"@architectures": "spacy-pieces.PieceEncoder.v1", "loader": loader}
    original, edited = build(checkpoint), reloaded(build(checkpoint, encoder=encoder))
    pieces = list(get_vocabulary(edited).pieces)
    assert pieces.index("cat") != PIECES.index("cat")
    assert_allclose(vectors(edited, "cats sat"), vectors(original, "cats sat"))
    old, new = (
        get_shim(model).module.get_input_embeddings().weight
        for model in (original, edited)
    )
    parts = old[[PIECES.index("dog"), PIECES.index("##s")]]
    torch.testing.assert_close(new[pieces.index("dogs")], parts.mean(dim=0))


def test_another_checkpoints_vocabulary_is_refused(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("\n".join(reversed(PIECES)), encoding="utf-8")
    loader = {"@model_loaders": "spacy-pieces.WordpieceLoader.v1", "path": str(other)}
    encoder = {"@architectures": "spacy-pieces.PieceEncoder.v1", "loader": loader}
    with pytest.raises(ValueError, match="vocabulary is not that of"):
        build(save_checkpoint(tmp_path / "checkpoint", "bert"), encoder=encoder)
