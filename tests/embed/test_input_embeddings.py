import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from spacy_pieces.layers.input_embeddings import read_input_embeddings

from ..checkpoints import MINILM
from .tiny import KEY, TABLE

torch = pytest.importorskip("torch")


def test_real_checkpoint():
    from transformers import AutoModel

    expected = AutoModel.from_pretrained(MINILM).get_input_embeddings().weight
    assert np.array_equal(read_input_embeddings(MINILM, "main"), expected.detach())


@pytest.mark.parametrize(
    ("family", "dtype", "shard_size"),
    [
        ("bert", torch.float32, "1GB"),
        ("albert", torch.float16, "1GB"),
        ("modernbert", torch.bfloat16, "1GB"),
        ("gpt2", torch.float32, "2KB"),
        ("t5", torch.float32, "1GB"),
        ("llama", torch.bfloat16, "2KB"),
    ],
)
def test_families_types_and_shards(tmp_path, family, dtype, shard_size):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=70, pad_token_id=0, **sizes)
    module = AutoModel.from_config(config).to(dtype)
    module.save_pretrained(tmp_path, max_shard_size=shard_size)
    expected = module.get_input_embeddings().weight.detach().float()
    assert np.array_equal(read_input_embeddings(tmp_path, "main"), expected)


@pytest.mark.parametrize(
    ("tensors", "spoil", "message"),
    [
        ({KEY: TABLE}, lambda data: data[:-9], "cut off"),
        ({KEY: TABLE}, lambda data: b"", "cut off"),
        ({KEY: TABLE}, lambda _: b"version https://git-lfs.github.com/spec/v1", "LFS"),
        ({KEY: TABLE.astype("int8")}, bytes, "quantized"),
        ({"conv.weight": TABLE}, bytes, "no input embeddings"),
    ],
)
def test_bad_weights(tmp_path, tensors, spoil, message):
    save_file(tensors, path := tmp_path / "model.safetensors")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        read_input_embeddings(tmp_path, "main")


def test_pickled_weights_are_not_read(tmp_path):
    torch.save({KEY: torch.from_numpy(TABLE)}, tmp_path / "pytorch_model.bin")
    with pytest.raises(FileNotFoundError, match="pickle can run code"):
        read_input_embeddings(tmp_path, "main")


def test_missing_shard_is_named(tmp_path):
    index = {"weight_map": {KEY: "part-1.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    with pytest.raises(FileNotFoundError, match=r"part-1\.safetensors"):
        read_input_embeddings(tmp_path, "main")


@pytest.mark.parametrize(
    ("shards", "message"),
    [
        (None, "lists no weights"),
        ([KEY], "lists no weights"),
        ({KEY: 1}, "not a safetensors file"),
        ({KEY: "../model.safetensors"}, "not a safetensors file beside it"),
    ],
)
def test_bad_shard_index(tmp_path, shards, message):
    index = json.dumps({"weight_map": shards})
    (tmp_path / "model.safetensors.index.json").write_text(index)
    with pytest.raises(ValueError, match=message):
        read_input_embeddings(tmp_path, "main")
