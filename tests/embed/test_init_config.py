import pytest
import spacy
from spacy.cli import app
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from spacy.training.converters import conllu_to_docs
from spacy.util import load_config, load_config_from_str
from typer.testing import CliRunner

import spacy_pieces.cli  # noqa: F401  (adds `spacy pieces`)
from spacy_pieces.configuring import KINDS, make_config

from ..checkpoints import BERT, MINILM
from ..transformer.tiny import save_checkpoint
from .tiny import ROOT

HEADS = (
    "tagger,morphologizer,parser,senter,ner,spancat,spancat_singlelabel,span_finder,"
    "trainable_lemmatizer,textcat,textcat_multilabel,sentencizer"
)


def init_config(*arguments):
    return CliRunner().invoke(app, ["pieces", "init-config", *map(str, arguments)])


@pytest.fixture(scope="module")
def encoder_folder(tmp_path_factory):
    return save_checkpoint(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    text = (ROOT / "samples/en_sample-ud-train.conllu").read_text(encoding="utf-8")
    docs = list(conllu_to_docs(text, n_sents=2, no_print=True))
    for number, doc in enumerate(docs):
        doc.ents = doc.spans["sc"] = [Span(doc, 1, 2, "THING")]
        doc.cats = {"odd": number % 2, "even": 1 - number % 2}
        for token in doc:
            token.lemma_ = token.text.lower()
    path = tmp_path_factory.mktemp("corpus") / "train.spacy"
    DocBin(docs=docs).to_disk(path)
    return str(path)


@pytest.mark.parametrize("kind", KINDS)
def test_every_component_trains_as_the_config_stands(
    tmp_path, encoder_folder, corpus, kind
):
    path = tmp_path / "config.cfg"
    result = init_config(path, "-n", encoder_folder, "-p", HEADS, "--kind", kind)
    assert result.exit_code == 0, result.output
    overrides = {"paths.train": corpus, "paths.dev": corpus, "training.max_steps": 2}
    train(path, tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.get_pipe("tok2vec").listening_components == HEADS.split(",")[:-1]
    assert set(nlp("The cat sat.").cats) == {"odd", "even"}
    extras = "[transformer]" if kind == "transformer" else ""
    (requirement,) = nlp.meta["requirements"]
    assert requirement.startswith(f"spacy-pieces{extras}>=")


@pytest.mark.parametrize(
    ("name", "flag", "width", "allocator"),
    [(BERT, "--gpu", 768, "pytorch"), (MINILM, "--cpu", 384, None)],
)
def test_fills_in_what_a_transformer_needs(name, flag, width, allocator):
    result = init_config(
        "-", "--name", name, "--lang", "xx", "-p", "ner, textcat", flag
    )
    config = load_config_from_str(result.stdout, interpolate=True)
    components, training = config["components"], config["training"]
    assert config["nlp"]["lang"] == "xx"
    assert config["nlp"]["pipeline"] == ["tok2vec", "ner", "textcat"]
    assert components["ner"]["model"]["tok2vec"]["width"] == width
    assert components["tok2vec"]["model"]["mixed_precision"] == (flag == "--gpu")
    assert training["gpu_allocator"] == allocator
    assert training["optimizer"]["learn_rate"]["initial_rate"] <= 1e-4
    assert not training["batcher"]["discard_oversize"]


def test_wrong_width_gets_the_right_one(encoder_folder):
    config = make_config(encoder_folder, pipeline=["senter"])
    width = config["components"]["tok2vec"]["model"]["width"]
    config["components"]["tok2vec"]["model"]["width"] = 768
    with pytest.raises(ValueError, match=f"width ?= ?{width}"):
        spacy.util.load_model_from_config(config).initialize()


def test_cpu_cfg_is_what_the_command_writes():
    shipped = load_config(ROOT / "configs/cpu.cfg", interpolate=True)
    name = shipped.pop("vars")["name"]
    made = make_config(name, pipeline=["morphologizer"], kind="embed")
    assert shipped == made.interpolate()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kind", "cnn"], "transformer, embed"),
        (["--pipeline", "ner,nerr"], "no component called 'nerr'"),
        (["--pipeline", "sentencizer"], "nothing to train"),
        (["--lang", "english"], "english"),
        (["--name", "./no/such/folder"], "Check the path"),
        (["--name", "./no/such/folder", "--kind", "embed"], "Check the path"),
        (["--name", "a${b}"], "as a variable"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, encoder_folder, arguments, message):
    result = init_config(tmp_path / "out.cfg", "--name", encoder_folder, *arguments)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"model_type": "home-made"}', "does not have"),
        ("{}", "does not have"),
        ('{"model_type": "clip"}', "no text encoder"),
        ('{"model_type": "bert", "hidden_size": "wide"}', "is not a bert model"),
        ('{"model_type": "bert", "quantization_config": {"bits": 4}}', "quantized"),
        ('{"model_type": "bert", "auto_map": {"AutoModel": "a.B"}}', "remote code"),
    ],
)
def test_a_checkpoint_that_would_not_train(tmp_path, text, message):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        make_config(tmp_path)


def test_replaces_a_file_only_with_force(tmp_path, encoder_folder):
    (path := tmp_path / "config.cfg").write_text("mine")
    assert "--force" in init_config(path, "-n", encoder_folder).stderr
    assert path.read_text() == "mine"
    assert init_config(path, "-n", encoder_folder, "--force").exit_code == 0
    assert load_config(path)["nlp"]["lang"] == "en"
