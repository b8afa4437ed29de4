"""The Chinese and Japanese configs, through `spacy train`."""

from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.converters import conllu_to_docs

from ..python_checkpoints import JAPANESE, japanese_bert, japanese_pieces
from ..transformer.tiny import WIDTH, tiny_module

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def chinese():
    text = (ROOT / "samples" / "zh_sample-ud-train.conllu").read_text(encoding="utf-8")
    return list(conllu_to_docs(text, n_sents=1, no_print=True))


def save_checkpoint(folder, text):
    pieces = japanese_pieces(text)
    tiny_module("bert", len(pieces)).save_pretrained(folder)
    return folder, pieces


@pytest.fixture(scope="module")
def chinese_checkpoint(chinese, tmp_path_factory):
    text = "".join(doc.text for doc in chinese)
    folder, pieces = save_checkpoint(tmp_path_factory.mktemp("chinese"), text)
    return str(japanese_bert(folder, None, "character", pieces))


def trained(config, docs, folder, **overrides):
    DocBin(docs=docs).to_disk(corpus := folder / "corpus.spacy")
    overrides |= {"paths.train": str(corpus), "paths.dev": str(corpus)}
    train(ROOT / "configs" / config, folder, overrides=overrides)
    return spacy.load(folder / "model-last")


def test_chinese(chinese, chinese_checkpoint, tmp_path):
    overrides = {"vars.name": chinese_checkpoint, "training.max_epochs": 30}
    nlp = trained("zh.cfg", chinese, tmp_path, **overrides)
    assert [t.pos_ for t in nlp("我去银行。")] == [
        "PRON",
        "VERB",
        "NOUN",
        "NOUN",
        "PUNCT",
    ]
    assert nlp.meta["requirements"][0].startswith("spacy-pieces[zh]")


@pytest.mark.parametrize("subwords", ["wordpiece", "character"])
def test_japanese(tmp_path, subwords):
    folder, pieces = save_checkpoint(tmp_path / "checkpoint", JAPANESE)
    japanese_bert(folder, "mecab", subwords, pieces)
    doc = spacy.blank("ja")("私は東京に住んでいる。")
    for token in doc:
        token.head, token.dep_ = doc[4], "ROOT" if token.i == 4 else "dep"
    overrides = {
        "vars.name": str(folder),
        "vars.width": WIDTH,
        "components.tok2vec.model.window": 32,
        "components.tok2vec.model.stride": 24,
        "components.parser.min_action_freq": 1,
        "training.max_epochs": 2,
    }
    nlp = trained("ja.cfg", [doc], tmp_path, **overrides)
    parsed = nlp(JAPANESE)
    assert parsed.has_annotation("DEP")
    assert parsed.tensor.shape == (len(parsed), WIDTH)
    assert parsed.tensor.any(axis=1).all()
    assert nlp.meta["requirements"][0].startswith("spacy-pieces[ja,transformer]")


def test_sounds_beside_a_transformer(chinese, chinese_checkpoint):
    loader = {"@model_loaders": "spacy-pieces.HFPieceEncoderLoader.v1"}
    text = {"@architectures": "spacy-pieces.Transformer.v1", "width": WIDTH}
    layers = {
        "text": {**text, "name": chinese_checkpoint, "window": 32, "stride": 24},
        "sound": {
            "@architectures": "spacy-pieces.PinyinEmbed.v1",
            "width": 8,
            "encoder": {
                "@architectures": "spacy-pieces.PieceEncoder.v1",
                "loader": {**loader, "name": chinese_checkpoint},
            },
        },
    }
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH + 8}
    tagger = {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}
    nlp = spacy.blank("zh")
    nlp.add_pipe(
        "tok2vec", config={"model": {"@layers": "concatenate.v1", "*": layers}}
    )
    nlp.add_pipe("morphologizer", config={"model": tagger})
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in chinese]
    optimizer = nlp.initialize(lambda: examples)
    before = nlp("银行").tensor
    for _ in range(2):  # the tagger starts at zero, and so passes back nothing at first
        nlp.update(examples, sgd=optimizer)
    after = nlp("银行").tensor
    assert after.shape == (2, WIDTH + 8)
    assert (before != after).all()
    loaded = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    np.testing.assert_allclose(loaded("银行").tensor, after, atol=1e-5)
    assert nlp("").tensor.size == 0
