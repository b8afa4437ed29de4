"""What `spacy pieces accelerate` prints, writes, and refuses."""

import io
import json
import os
import re
import shutil

import pytest
import spacy
import srsly
import torch
from spacy.tokens import Doc, Span
from typer.testing import CliRunner

from spacy_pieces.accelerate import comparison
from spacy_pieces.cli import app

from . import pipelines


def accelerate(*arguments):
    return CliRunner().invoke(app, ["accelerate", *map(str, arguments)])


def assert_refused(result, message):
    assert result.exit_code == 1
    assert re.search(message, result.stderr), (result.stderr, result.exception)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_the_weights_stay_and_the_sample_is_measured(saved, tmp_path, kind):
    before = contents(saved / kind)
    sample = tmp_path / "sample.txt"
    sample.write_text("the cat sat\n\nprices fell\nnot read\n")
    out = tmp_path / "new" / "out"
    result = accelerate(saved / kind, out, "--sample", sample, "--limit", 2)
    assert result.exit_code == 0, result.output
    assert re.search(r"speed-up: \d+\.\d\dx", result.stdout)
    assert "tokens with the same annotations: 100.00% (5 of 5)" in result.stdout
    assert "docs with the same categories and spans: 100.00% (2 of 2)" in result.stdout
    assert contents(saved / kind) == before
    after = contents(out)
    changed = {name for name in before if after[name] != before[name]}
    assert changed == {"config.cfg", "meta.json"}
    (requirement,) = json.loads(after["meta.json"])["requirements"]
    assert requirement.startswith(f"spacy-pieces[{kind.removesuffix('s')}]")


def test_an_installed_pipeline_by_name(source, tmp_path, monkeypatch):
    meta = json.loads((source / "meta.json").read_text())
    package = tmp_path / "site" / "xx_pipeline"
    shutil.copytree(source, package / f"xx_pipeline-{meta['version']}")
    shutil.copy(source / "meta.json", package)
    (package / "__init__.py").touch()
    record = package.with_name("xx_pipeline-0.0.0.dist-info")
    record.mkdir()
    (record / "METADATA").write_text("Name: xx_pipeline\nVersion: 0.0.0\n")
    monkeypatch.syspath_prepend(package.parent)
    assert accelerate("xx_pipeline", tmp_path / "out").exit_code == 0
    assert spacy.load(tmp_path / "out")("the cat")[0].tag_


def test_a_folder_named_like_a_package(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(saved)
    assert accelerate("transformers", tmp_path / "out").exit_code == 0


def test_an_existing_pipeline_is_replaced_only_when_asked(source, tmp_path):
    spacy.blank("xx").to_disk(out := tmp_path / "out")
    (out / "old.txt").write_text("old")
    before = contents(out)
    assert_refused(accelerate(source, out), "--force")
    assert contents(out) == before
    assert accelerate(source, out, "--force").exit_code == 0
    assert contents(out).keys() == contents(source).keys()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "source"]


def test_other_files_are_never_replaced(source, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "notes.txt").write_text("mine")
    for path in (out, out / "notes.txt"):
        assert_refused(accelerate(source, path, "--force"), "not a pipeline")
    assert contents(out) == {"notes.txt": b"mine"}


@pytest.mark.parametrize("out", ["source", "source/tagger/fast", ".", "link"])
def test_the_source_is_never_written_to(source, tmp_path, out):
    (tmp_path / "link").symlink_to(source)
    before = contents(source)
    assert_refused(accelerate(source, tmp_path / out, "--force"), "overlaps")
    assert contents(source) == before


def test_a_failure_leaves_the_old_output(source, tmp_path):
    spacy.blank("xx").to_disk(out := tmp_path / "out")
    before = contents(out)
    weights = source / "transformer" / "model"
    weights.write_bytes(weights.read_bytes()[:500])
    assert_refused(accelerate(source, out, "--force"), "doesn't load")
    assert contents(out) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "source"]


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def edit_shim(pipeline, edit):
    """Change the record in which the transformer's weights are saved."""
    path = pipeline / "transformer" / "model"
    model = srsly.msgpack_loads(path.read_bytes())
    (shims,) = filter(None, model["shims"])
    record = srsly.msgpack_loads(shims[0])
    edit(record)
    shims[0] = srsly.msgpack_dumps(record)
    path.write_bytes(srsly.msgpack_dumps(model))


@pytest.mark.parametrize("unpickle_all", ["0", "1"])
def test_a_pickled_object_is_not_run(saved, tmp_path, monkeypatch, kind, unpickle_all):
    source, sign = shutil.copytree(saved / kind, tmp_path / "source"), tmp_path / "ran"
    torch.save({"weight": MakesFolder(sign)}, state := io.BytesIO())
    edit_shim(source, lambda record: record.update(state=state.getvalue()))
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", unpickle_all)
    assert_refused(accelerate(source, tmp_path / "out"), "pickled object")
    assert [path.name for path in tmp_path.iterdir()] == ["source"]
    assert os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] == unpickle_all
    torch.load(io.BytesIO(state.getvalue()), weights_only=False)
    assert sign.exists()


def test_a_saved_tokenizers_own_code_is_not_run(saved, tmp_path):
    source = shutil.copytree(saved / "transformers", tmp_path / "source")
    settings = {
        "tokenizer_class": "Own",
        "auto_map": {"AutoTokenizer": ["own.Own", None]},
    }
    files = {
        "own.py": f"import os\nos.mkdir({str(tmp_path / 'ran')!r})".encode(),
        "tokenizer_config.json": json.dumps(settings).encode(),
    }
    options = {"trust_remote_code": True}
    edit_shim(source, lambda record: record["tokenizer"].update(files, kwargs=options))
    assert_refused(accelerate(source, tmp_path / "out"), "its own code")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("torchscript = false", "torchscript = true", "TorchScript"),
        ("spacy-curated-transformers.WithStridedSpans", "my.Spans", "my.Spans"),
        ("window = 12", "window = 17", "three windows"),
        ('factory = "tagger"', 'factory = "my_tagger"', "--code.*my_tagger"),
        ("[nlp]", "[nlp", "config.cfg"),
        ("stride = 8", "stride = ${no.such}", "config.cfg"),
    ],
)
def test_pipelines_that_cannot_be_converted(source, tmp_path, old, new, message):
    config = source / "config.cfg"
    config.write_text(config.read_text().replace(old, new))
    assert_refused(accelerate(source, tmp_path / "out"), message)
    assert not (tmp_path / "out").exists()


def test_attention_weights_cannot_be_kept(checkpoint, tmp_path):
    settings = {"output_attentions": True, "attn_implementation": "eager"}
    nlp = pipelines.transformers_pipeline(checkpoint, transformer_config=settings)
    nlp.to_disk(tmp_path / "source")
    result = accelerate(tmp_path / "source", tmp_path / "out")
    assert_refused(result, "output_attentions")


def test_a_model_that_sees_its_padding_is_refused(tmp_path):
    folder = pipelines.save_checkpoint(
        tmp_path / "checkpoint", "convbert", embedding_size=pipelines.WIDTH
    )
    pipelines.transformers_pipeline(folder).to_disk(tmp_path / "source")
    assert_refused(accelerate(tmp_path / "source", tmp_path / "out"), "padding")


def test_bad_arguments(source, tmp_path):
    out = tmp_path / "out"
    spacy.blank("xx").to_disk(tmp_path / "blank")
    (tmp_path / "spaces.txt").write_text(" \n\n")
    assert_refused(accelerate(tmp_path / "blank", out), "nothing to convert")
    assert_refused(accelerate("xx_mistyped", out), "neither an installed pipeline")
    assert_refused(accelerate(source / "tagger", out), "not a saved pipeline")
    assert_refused(accelerate(source, out, "--precision", "int8"), "float32, bfloat16")
    assert_refused(
        accelerate(source, out, "--sample", tmp_path / "spaces.txt"), "no text"
    )
    assert not out.exists()


def test_agreement_counts_differences():
    vocab = spacy.blank("xx").vocab

    def run(words, tags, cats, spanned=False):
        doc = Doc(vocab, words, tags=tags)
        doc.cats = cats
        doc.spans["sc"] = [Span(doc, 0, 1, "X")] if spanned else []
        return comparison.Run(1.0, [comparison.Annotations.of(doc)])

    words, tags, cats = ["a", "b", "c"], ["X", "Y", "Z"], {"yes": 0.6, "no": 0.4}
    original = run(words, tags, cats)
    for other, tokens, docs in [
        (run(words, tags, {"yes": 0.7, "no": 0.3}), 3, 1),
        (run(words, ["X", "X", "Z"], {"yes": 0.4, "no": 0.6}), 2, 0),
        (run(["a b", "c"], ["W", "Z"], cats, spanned=True), 1, 0),
    ]:
        assert comparison.token_agreement(original, other) == (tokens, 3)
        assert comparison.doc_agreement(original, other) == (docs, 1)
    assert "tokens with" in comparison.report(original, original)
    untagged = run(words, None, cats)
    assert "tokens with" not in comparison.report(untagged, untagged)
    assert str(comparison.Agreement(99_999, 100_000)).startswith("99.99%")
