"""Our encoders, loaders and layers inside curated's own architectures."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
import transformers
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from .. import checkpoints
from . import pipelines
from .pipelines import CURATED, assert_same, predictions

debug_pieces = pytest.importorskip(
    "spacy_curated_transformers.cli.debug_pieces"
).debug_pieces
CONFIG = Path(__file__).parents[2] / "configs" / "curated.cfg"
SENTENCE = "the cat sat on a mat, and prices fell."


def unigram_tokenizer(tokenizer_class, controls):
    words = ["▁" + word for word in ("the", "cat", "sat", "a", "bank")]
    pieces = [*controls, *words, *"▁.,abcdefghijklmnopqrstuvwxyz", "<mask>"]
    return tokenizer_class(vocab=[(piece, -1.0) for piece in pieces])


def tokenizer_for(family):
    controls = ["<s>", "<pad>", "</s>", "<unk>"]
    if family == "xlm-roberta":
        return unigram_tokenizer(transformers.XLMRobertaTokenizer, controls)
    if family == "camembert":
        unused = ["<s>NOTUSED", "<pad>", "</s>NOTUSED", "<unk>", "<unk>NOTUSED"]
        controls = [*unused, "<s>", "</s>"]
        return unigram_tokenizer(transformers.CamembertTokenizer, controls)
    names = {"bert": checkpoints.BERT, "roberta": checkpoints.ROBERTA}
    return transformers.AutoTokenizer.from_pretrained(
        names.get(family, checkpoints.ALBERT)
    )


def our_pipeline(folder, family, spans, method="mean", steps=0):
    size = transformers.AutoConfig.from_pretrained(folder).vocab_size
    model = pipelines.curated_model(
        family,
        vocab_size=size,
        piece_encoder={"@architectures": "spacy-pieces.PieceEncoder.v1"},
        with_spans={"@architectures": spans},
    )
    loaders = {
        key: {"@model_loaders": name, "name": folder}
        for key, name in [
            ("encoder_loader", f"{CURATED}.HFTransformerEncoderLoader.v1"),
            ("piecer_loader", "spacy-pieces.HFPieceEncoderLoader.v1"),
        ]
    }
    pooling = {"@architectures": "spacy-pieces.Pooling.v1", "method": method}
    listener = pipelines.curated_listener(pooling)
    return pipelines.curated_pipeline(model, loaders, listener, steps)


@pytest.mark.parametrize("family", pipelines.FAMILIES)
def test_initialize_train_save_and_load(family, tmp_path):
    tokenizer = tokenizer_for(family)
    folder = pipelines.save_checkpoint(tmp_path / "checkpoint", family, tokenizer)
    nlp = our_pipeline(folder, family, "spacy-pieces.Windows.v1")

    with torch.no_grad():
        module = transformers.AutoModel.from_pretrained(folder)
        expected = module(**tokenizer(SENTENCE, return_tensors="pt")).last_hidden_state
    vectors = nlp(SENTENCE)._.trf_data.last_hidden_layer_state.dataXd
    assert_same(vectors, expected[0, 1:-1].numpy(), 1e-4)

    losses = pipelines.train(nlp, 20)
    assert losses[-1] < 0.9 * losses[0]
    nlp.to_disk(tmp_path / "trained")
    Path(folder).rename(tmp_path / "gone")
    assert_same(predictions(spacy.load(tmp_path / "trained")), predictions(nlp))


def test_our_pieces_under_curateds_own_windows(checkpoint):
    theirs = our_pipeline(checkpoint, "bert", f"{CURATED}.WithStridedSpans.v1", steps=4)
    ours = our_pipeline(checkpoint, "bert", "spacy-pieces.Windows.v1")
    ours.from_bytes(theirs.to_bytes())
    assert_same(predictions(ours), predictions(theirs))


@pytest.mark.parametrize("method", ["mean", "first", "last", "max"])
@pytest.mark.parametrize("texts", [[" ", "\n\n"], ["", "a \u200b  cat"], [""]])
def test_tokens_without_pieces(checkpoint, method, texts):
    nlp = our_pipeline(checkpoint, "bert", "spacy-pieces.Windows.v1", method)
    docs = [nlp.make_doc(text) for text in texts]
    batch = [Example.from_dict(doc, {"tags": ["N"] * len(doc)}) for doc in docs]
    losses = nlp.update(batch, exclude=["textcat"])
    assert np.isfinite(list(losses.values())).all()
    assert all(token.tag_ for doc in nlp.pipe(texts) for token in doc)


def test_the_shipped_config(tmp_path, capsys):
    tokenizer = tokenizer_for("roberta")
    folder = pipelines.save_checkpoint(tmp_path / "checkpoint", "roberta", tokenizer)
    doc = Doc(
        spacy.blank("en").vocab,
        words=["Ada", "sees", "cats"],
        tags=["N", "V", "N"],
        heads=[1, 1, 1],
        deps=["nsubj", "ROOT", "obj"],
        ents=["B-PERSON", "O", "O"],
    )
    DocBin(docs=[doc] * 4).to_disk(corpus := tmp_path / "corpus.spacy")
    sizes = pipelines.CURATED_SIZES.items()
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "initialize.components.transformer.encoder_loader.name": folder,
        "training.max_steps": 2,
        "components.parser.min_action_freq": 1,
        **{f"components.transformer.model.{key}": size for key, size in sizes},
    }
    spacy_train(CONFIG, tmp_path / "out", overrides=overrides)
    trained = spacy.load(tmp_path / "out" / "model-last")("Ada sees cats")
    assert all(map(trained.has_annotation, ["TAG", "DEP", "ENT_IOB"]))

    debug_pieces(CONFIG, config_overrides=overrides)
    assert "Token length range: [1, 2]" in capsys.readouterr().out


@pytest.mark.parametrize("order", [1, -1])
def test_either_package_may_be_imported_first(order):
    modules = ["spacy_pieces", "spacy_curated_transformers.models"][::order]
    script = f"""
import {", ".join(modules)}, spacy
for package in ("spacy-pieces", "{CURATED}"):
    spacy.registry.get("model_loaders", package + ".HFPieceEncoderLoader.v1")
"""
    subprocess.run([sys.executable, "-c", script], check=True)
