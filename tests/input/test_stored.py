"""What a release stored opens whole, and what a later release stores says so."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spacy
import srsly
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_pieces.loaders import ParquetLoader, SavedLoader
from spacy_pieces.opening import open_source
from spacy_pieces.vocabularies import storage

from ..cli.samples import error_of, output_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
ENCODED = FIXTURES / "encoded-v1"
# What the release that wrote each file read back from it.
VOCABULARIES = json.loads((FIXTURES / "vocabularies-v1.json").read_bytes())
TEXT = "The smart cats in new york, 東京にｷｬった"
NEWER = "saved by a newer spacy-pieces (format version 2). Upgrade"


@pytest.fixture
def pipelines(tmp_path):
    shutil.unpack_archive(FIXTURES / "layers-v1.zip", tmp_path / "layers")
    shutil.copytree(FIXTURES / "transformer-v1/pipeline", tmp_path / "transformer")
    return tmp_path


def stored_docs(name):
    return list(DocBin().from_disk(FIXTURES / name).get_docs(Vocab()))


@pytest.mark.parametrize("name", VOCABULARIES)
def test_vocabularies_open_whole(name):
    loader = ParquetLoader if name.endswith(".parquet") else SavedLoader
    vocabulary = loader(path=FIXTURES / name).load()
    ids, origins = vocabulary.encode([TEXT])[0].tolist(), vocabulary.origins
    assert VOCABULARIES[name] == {
        "stored_as": vocabulary.stored_as,
        "kind": vocabulary.kind,
        "pieces": list(vocabulary.pieces),
        "roles": vocabulary.roles,
        "opening": list(vocabulary.opening),
        "closing": list(vocabulary.closing),
        "control_ids": sorted(vocabulary.control_ids),
        "max_length": vocabulary.max_length,
        "origins": origins and [array.tolist() for array in origins],
        "ids": ids,
        "decoded": vocabulary.decode(ids),
    }


def test_every_class_of_vocabulary_has_a_fixture():
    assert {one["stored_as"] for one in VOCABULARIES.values()} == set(storage._CLASSES)


def test_a_pipeline_of_layers_opens_whole(pipelines):
    nlp = spacy.load(pipelines / "layers")
    doc = nlp("银行 cats")
    assert doc._.pieces == list("银行 cats")
    assert doc._.pinyin == ["2yin", "2hang", *"UUUUU"]
    embedded = [[0.0064, 0.0209, 0.8286, -0.1735], [0.367, 1.0135, 2.3838, -0.0175]]
    sounds = [[0.2141, 0.1783, -0.5491, 0.1567], [-1.2847, 1.0298, -0.6652, 0.9202]]
    for name, expected in {"embed": embedded, "sounds": sounds}.items():
        (found,) = nlp.get_pipe(name).predict([doc])
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_commands_find_a_pipelines_vocabulary_and_settings(pipelines):
    opened = open_source(pipelines / "layers")
    assert (opened.mode, opened.vocabulary.allowed) == ("text", {"[MASK]"})
    assert opened.vocabulary.pieces[-3:] == ["银", "行", "cats"]


def test_commands_open_no_weights(pipelines):
    """Another package's may be a pickle."""
    folder = pipelines / "transformer"
    shown = output_of("show", folder, "the cats")
    model = srsly.read_msgpack(folder / "tok2vec/model")
    assert any(model["shims"])
    model["shims"] = [[b"unreadable"] * len(shims) for shims in model["shims"]]
    srsly.write_msgpack(folder / "tok2vec/model", model)
    assert output_of("show", folder, "the cats") == shown


def test_encoded_corpora_hold_the_same_rows():
    rows = list(srsly.read_jsonl(ENCODED / "corpus.jsonl"))
    table = pd.read_parquet(ENCODED / "corpus.parquet")
    assert json.loads(table.to_json(orient="records")) == rows
    for doc, row in zip(stored_docs("encoded-v1/corpus.spacy"), rows, strict=True):
        assert (doc.text, doc._.piece_ids) == (row["text"], row["input_ids"][1:-1])
        owners = [token.i for token in doc for _ in token._.pieces]
        assert owners == row["token_index"][1:-1]
    again = output_of("encode", ENCODED / "vocab.txt", ENCODED / "corpus.jsonl")
    assert list(map(json.loads, again.splitlines())) == rows


def newer(data):
    """A later format need share nothing but the place of its version."""
    assert srsly.msgpack_loads(data)["version"] == 1
    return srsly.msgpack_dumps({"version": 2})


def test_a_newer_vocabulary_file(tmp_path):
    path = tmp_path / "my.pieces"
    path.write_bytes(newer((FIXTURES / "vocabulary-v1-words.pieces").read_bytes()))
    error = error_of("show", path, "cat")
    assert NEWER in error
    assert "my.pieces" in error


@pytest.mark.parametrize(
    ("folder", "component", "part"),
    [
        ("layers", "embed", "piece_encoder"),
        ("layers", "pieces", "piece_encoder"),
        ("layers", "embed", "settings"),
        ("transformer", "tok2vec", "shims"),
    ],
)
def test_a_newer_pipeline(pipelines, folder, component, part):
    path = pipelines / folder / component / "model"
    model = srsly.read_msgpack(path)
    if part == "shims":
        model["shims"] = [list(map(newer, shims)) for shims in model["shims"]]
    for attrs in model["attrs"]:
        if part in attrs:
            attrs[part] = b"2" if part == "settings" else newer(attrs[part])
    srsly.write_msgpack(path, model)
    with pytest.raises(ValueError) as raised:
        spacy.load(pipelines / folder)
    assert NEWER in str(raised.value)
    if (component, part) == ("embed", "piece_encoder"):
        assert NEWER in error_of("show", pipelines / folder, "cat")


def with_record(doc, name, record):
    key = ("._.", f"{name}_record", None, None)
    assert doc.user_data[key][0] == 1
    doc.user_data[key] = record
    return doc


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("pieces-v1.spacy", "pieces"),
        ("pinyin-v1.spacy", "pinyin"),
        ("transformer-v1/docs.spacy", "piece_vectors"),
    ],
)
@pytest.mark.parametrize(
    ("record", "message"), [((2,), NEWER), ((1,), "is damaged"), ("x", "is damaged")]
)
def test_a_newer_or_damaged_record_on_a_doc(file, name, record, message):
    doc = with_record(stored_docs(file)[0], name, record)
    for tokens in (doc, doc[:1], doc[0]):
        with pytest.raises(ValueError) as raised:
            tokens._.get(name)
        assert message in str(raised.value)


def write_rows(path, stamp):
    table = pd.DataFrame({"input_ids": [[2, 6, 3]], "encoded_with": [stamp]})
    if path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        getattr(table, f"to_{path.suffix[1:]}")(path)
    return path


@pytest.mark.parametrize("format", ["jsonl", "parquet", "csv"])
def test_rows_keep_their_stamp_through_pandas(tmp_path, format):
    vocab, path = ENCODED / "vocab.txt", tmp_path / f"rows.{format}"
    for stamp in ("v1:c2bb0cc1e24d", None):
        assert output_of("decode", vocab, write_rows(path, stamp)) == "cat\n"
    assert "another vocabulary" in error_of("decode", vocab, write_rows(path, "v1:0"))
    assert NEWER in error_of("decode", vocab, write_rows(path, "v2:0"))


def test_a_newer_spacy_corpus(tmp_path):
    doc = with_record(stored_docs("encoded-v1/corpus.spacy")[0], "pieces", (2,))
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "a.spacy")
    assert NEWER in error_of("decode", ENCODED / "vocab.txt", tmp_path / "a.spacy")
