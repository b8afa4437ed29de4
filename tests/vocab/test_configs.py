"""Trained and edited vocabularies from a config, under the layers that use them."""

import numpy as np
import pytest
import spacy
from thinc.api import Config

from spacy_pieces import get_vocabulary
from spacy_pieces.loaders import EditedLoader, TrainedLoader

from .kinds import CORPUS

nlp = spacy.blank("en")


def block(registry, title, **settings):
    return {f"@{registry}": f"spacy-pieces.{title}.v1", **settings}


def loader(title, **settings):
    return block("model_loaders", title, **settings)


def pipeline(title, **settings):
    made = spacy.blank("en")
    made.add_pipe("pieces", config={"model": block("architectures", title, **settings)})
    made.initialize()
    return made


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(CORPUS), encoding="utf-8")
    return tmp_path / "corpus.txt"


def test_word_encoder_takes_keras_settings_and_needs_no_corpus_later(corpus, tmp_path):
    trained = loader("TrainedLoader", corpus=str(corpus), kind="word")
    settings = {"lower": False, "num_words": 4, "unk_piece": "<OOV>"}
    pipeline("WordEncoder", loader=trained, **settings).to_disk(tmp_path / "saved")
    corpus.unlink()
    doc = spacy.load(tmp_path / "saved")("The cat, the dog")
    assert list(doc._.pieces) == ["<OOV>", "cat", "the", "<OOV>"]


def test_word_settings_need_a_loader_that_trains():
    with pytest.raises(ValueError, match="only where the vocabulary is trained"):
        pipeline("WordEncoder", loader=loader("SavedLoader", path="x"), lower=False)
    with pytest.raises(TypeError, match="not a spacy-pieces loader"):
        EditedLoader(base="bert-base-cased").load()


def test_the_loader_logs_skipped_words(corpus, caplog):
    base = TrainedLoader(corpus=corpus, kind="word")
    EditedLoader(base=base, add=["zebra", "The"]).load()
    assert "Skipped (already in the vocabulary): 1 ('The')" in caplog.text


def test_a_dollar_stays_one_dollar(corpus, tmp_path):
    base = loader("TrainedLoader", corpus=str(corpus), kind="wordpiece")
    made = pipeline(
        "PieceEncoder", loader=loader("EditedLoader", base=base, add=["US$"])
    )
    for _ in range(2):
        made.to_disk(tmp_path / "saved")
        made = spacy.load(tmp_path / "saved")
        assert list(made("US$ 5")[0]._.pieces) == ["US$"]
    made = spacy.util.load_model_from_config(Config().from_str(made.config.to_str()))
    made.initialize()
    assert made.get_pipe("pieces").vocabulary.pieces[-1] == "US$"


@pytest.fixture(scope="module", params=["bert", "roberta"])
def checkpoint(request, tmp_path_factory):
    pytest.importorskip("torch")
    from ..transformer.tiny import save_checkpoint

    return save_checkpoint(tmp_path_factory.mktemp("tiny"), request.param)


def layer(title, checkpoint, **edit):
    source = loader("HFPieceEncoderLoader", name=checkpoint)
    source = loader("EditedLoader", base=source, **edit) if edit else source
    encoder = block("architectures", "PieceEncoder", loader=source)
    config = block("architectures", title, name=checkpoint, width=16, encoder=encoder)
    spacy.util.fix_random_seed(0)
    return spacy.registry.resolve({"model": config})["model"].initialize()


@pytest.mark.parametrize("title", ["Transformer", "PieceEmbed"])
@pytest.mark.parametrize(
    "edit",
    [
        {"remove_regex": "Paris|dog", "add": ["tin"]},
        {"prune": ["the cats sat in London."]},
    ],
)
def test_layers_give_the_same_vectors_for_kept_pieces(checkpoint, title, edit):
    docs = [nlp("the cats sat in London.")]
    before, after = layer(title, checkpoint), layer(title, checkpoint, **edit)
    assert len(get_vocabulary(after)) < len(get_vocabulary(before))
    assert np.allclose(after.predict(docs)[0], before.predict(docs)[0], atol=1e-5)


@pytest.mark.parametrize("title", ["Transformer", "PieceEmbed"])
def test_a_new_word_starts_from_its_old_pieces(checkpoint, title):
    before = layer(title, checkpoint)
    after = layer(title, checkpoint, add=["tin"], remove_regex="dog")
    old, new = (get_vocabulary(model).encode(["tin"])[0] for model in (before, after))
    assert (len(old), len(new)) == (3, 1)
    assert np.allclose(embeddings(after)[new], embeddings(before)[old].mean(axis=0))


def embeddings(model):
    """The one matrix with a row for each piece."""
    arrays = [node.get_param(n) for node in model.walk() for n in node.param_names]
    for shim in (shim for node in model.walk() for shim in node.shims):
        arrays += [weights.detach().numpy() for weights in shim._model.parameters()]
    [matrix] = [a for a in arrays if a.shape == (len(get_vocabulary(model)), 16)]
    return matrix
