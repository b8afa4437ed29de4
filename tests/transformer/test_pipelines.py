import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly
from numpy.testing import assert_allclose
from spacy.cli.train import train
from spacy.tokens import DocBin, Span

from spacy_pieces.transformer.kernels import has_fast_bfloat16
from spacy_pieces.transformer.model import get_shim

from .tiny import WIDTH, block, build, save_checkpoint

FIXTURE = Path(__file__).parents[1] / "fixtures" / "transformer-v1"
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}
TEXTS = [
    f"the {quality} {animal} sat in {city} ."
    for quality in ("good", "bad")
    for animal in ("cat", "dogs")
    for city in ("Paris", "London")
]
HEADS = {
    "ner": {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "ner",
        "extra_state_tokens": False,
        "hidden_width": 16,
        "maxout_pieces": 2,
        "use_upper": False,
    },
    "spancat": {
        "@architectures": "spacy.SpanCategorizer.v1",
        "reducer": {"@layers": "spacy.mean_max_reducer.v1", "hidden_size": 16},
        "scorer": {"@layers": "spacy.LinearLogistic.v1"},
    },
    "textcat": {
        "@architectures": "spacy.TextCatReduce.v1",
        "exclusive_classes": True,
        "use_reduce_first": False,
        "use_reduce_last": False,
        "use_reduce_max": True,
        "use_reduce_mean": True,
    },
}


def write_config(folder, heads, model, *, inline=False, **training):
    nlp, corpus = spacy.blank("en"), DocBin()
    for doc in nlp.pipe([*TEXTS, " ", "\u200b"]):
        doc.ents = doc.spans["sc"] = [Span(doc, 5, 6, "CITY")] if len(doc) > 1 else []
        doc.cats = {"good": "good" in doc.text, "bad": "good" not in doc.text}
        corpus.add(doc)
    corpus.to_disk(folder / "corpus.spacy")
    if not inline:
        nlp.add_pipe("tok2vec", config={"model": model})
    for head in heads:
        source = model if inline else LISTENER
        nlp.add_pipe(head, config={"model": {**HEADS[head], "tok2vec": source}})
    config = nlp.config
    config["paths"].update(
        dict.fromkeys(["train", "dev"], str(folder / "corpus.spacy"))
    )
    config["training"].update(max_steps=40, eval_frequency=40, dropout=0.0, **training)
    config["training"]["optimizer"]["learn_rate"] = 0.01
    config.to_disk(folder / "config.cfg")
    return folder / "config.cfg"


def run_training(folder, heads, inline=False):
    """The checkpoint is gone by the time the pipeline is loaded."""
    checkpoint = save_checkpoint(folder / "checkpoint")
    train(write_config(folder, heads, block(checkpoint), inline=inline), folder)
    shutil.rmtree(checkpoint)
    return folder / "model-last"


def assert_learned(nlp, heads=HEADS, **options):
    found = list(nlp.pipe(TEXTS, **options))
    assert len(found) == len(TEXTS)
    for doc in found:
        if "ner" in heads:
            assert [(span.start, span.end) for span in doc.ents] == [(5, 6)]
        if "spancat" in heads:
            assert [(span.start, span.end) for span in doc.spans["sc"]] == [(5, 6)]
        if "textcat" in heads:
            assert doc.cats[doc[1].text] > 0.5


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Three heads that listen to one transformer."""
    return run_training(tmp_path_factory.mktemp("trained"), HEADS)


def test_listeners_fine_tune_one_transformer(trained, bert):
    nlp = spacy.load(trained)
    assert_learned(nlp)
    doc = nlp(TEXTS[0])
    assert np.abs(doc.tensor - build(bert).predict([doc])[0]).max() > 0.1


@pytest.mark.parametrize("head", HEADS)
def test_inline(tmp_path, head):
    assert_learned(spacy.load(run_training(tmp_path, [head], inline=True)), [head])


def test_replace_listeners_after_a_prediction(trained, tmp_path):
    nlp = spacy.load(trained)
    nlp(TEXTS[0])
    for head in HEADS:
        nlp.replace_listeners("tok2vec", head, ["model.tok2vec"])
    nlp.remove_pipe("tok2vec")
    assert_learned(nlp)
    nlp.to_disk(tmp_path)
    assert_learned(spacy.load(tmp_path))


def test_pickle_after_a_prediction(trained):
    nlp = spacy.load(trained)
    nlp(TEXTS[0])
    assert_learned(pickle.loads(srsly.pickle_dumps(nlp)))


def test_two_processes_after_a_prediction_on_two_threads(trained):
    script = f"""if True:
        import numpy, spacy, torch
        torch.set_num_threads(2)
        nlp = spacy.load({str(trained)!r}, enable=["tok2vec"])
        texts = [text * 200 for text in {TEXTS!r}]
        expected = [doc.tensor for doc in nlp.pipe(texts)]
        found = [doc.tensor for doc in nlp.pipe(texts, n_process=2, batch_size=2)]
        assert abs(numpy.vstack(found) - numpy.vstack(expected)).max() < 1e-4
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=900)


def test_precision_is_overridden_at_load(trained):
    exact = spacy.load(trained)(TEXTS[0]).tensor
    nlp = spacy.load(trained, config={"components.tok2vec.model.precision": "bfloat16"})
    assert_learned(nlp)
    difference = np.abs(nlp(TEXTS[0]).tensor - exact).max()
    assert difference < 0.2
    assert (difference > 0) == has_fast_bfloat16()


def test_frozen_components_without_a_source_names_the_remedy(bert, tmp_path):
    listed = dict.fromkeys(["frozen_components", "annotating_components"], ["tok2vec"])  # noqa: RUF024
    with pytest.raises(ValueError, match="frozen=true"):
        train(write_config(tmp_path, ["ner"], block(bert), **listed))


def test_without_torch_the_error_names_the_extra():
    script = """if True:
        import sys
        sys.modules["torch"] = None
        from spacy_pieces.transformer.architectures import transformer
        transformer(name="any", width=8)
    """
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "spacy-pieces[transformer]" in run.stderr.splitlines()[-1]


def test_stored_version_1_opens():
    """The docs hold the vectors that the pipeline gave when it was saved."""
    nlp = spacy.load(FIXTURE / "pipeline")
    (stored,) = DocBin().from_disk(FIXTURE / "docs.spacy").get_docs(nlp.vocab)
    doc = nlp(stored.text)
    assert stored._.piece_vectors.shape == (4, WIDTH)
    assert_allclose(doc._.piece_vectors, stored._.piece_vectors, atol=1e-4)
    assert_allclose(doc._.marker_vectors, stored._.marker_vectors, atol=1e-4)


def test_a_newer_version_is_refused(bert):
    with pytest.raises(ValueError, match="Upgrade spacy-pieces"):
        get_shim(build(bert)).from_bytes(srsly.msgpack_dumps({"version": 2}))


def test_damaged_saved_weights_are_refused(bert):
    shim = get_shim(build(bert, layers="mix"))
    data = shim.to_bytes()
    for place in np.random.default_rng(0).integers(len(data), size=20):
        flipped = bytearray(data)
        flipped[place] ^= 1
        for damaged in (bytes(flipped), data[:place]):
            with pytest.raises(ValueError, match="saved transformer is damaged"):
                shim.from_bytes(damaged)
