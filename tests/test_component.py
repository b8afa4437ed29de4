"""The `pieces` component, and its annotations wherever a Doc goes."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli.package import package
from spacy.tokens import Doc, DocBin

from spacy_pieces import Vocabulary

from . import checkpoints as ck

FIXTURES = Path(__file__).parent / "fixtures"
TEXT = "Tokenizers split 5km, zyzzyvas too."
PIECES = ["To", "##ken", "##izer", "##s", "split", "5", "##k", "##m", ","]
STALE = "Run the `pieces` component on it again"


def make_pipeline():
    loader = {"@model_loaders": "spacy-pieces.HFPieceEncoderLoader.v1", "name": ck.BERT}
    nlp = spacy.blank("en")
    nlp.add_pipe("pieces", config={"model": {"loader": loader}})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    pipeline = make_pipeline()
    pipeline.initialize()
    return pipeline


def run_offline(code, folder):
    """Run code in a new process that has no hub and no cache."""
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "no-cache")}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=folder, env=os.environ | offline)


def test_doc_span_and_token(nlp):
    doc = nlp(TEXT)
    assert doc._.pieces[:9] == PIECES
    assert doc._.pieces == [piece for token in doc for piece in token._.pieces]
    assert doc._.piece_ids == ck.reference(ck.BERT)(TEXT).input_ids[1:-1]
    assert doc[2:4]._.pieces == ["5", "##k", "##m"]
    assert doc[2:4]._.piece_offsets == [(17, 18), (18, 19), (19, 20)]
    assert doc[0]._.pieces.offsets == [(0, 2), (2, 5), (5, 9), (9, 10)]
    assert doc[1]._.pieces.ids == doc[1]._.piece_ids == [3325]
    assert doc[3:3]._.pieces == nlp("")._.pieces == nlp(" ")[0]._.pieces == []
    assert nlp.get_pipe("pieces").decode(doc._.piece_ids) == TEXT
    assert len(doc.user_data) == 1


@pytest.mark.parametrize("n_process", [1, 2])
def test_pipe(nlp, n_process):
    texts = [TEXT, "", "Another one.", " "] * 3
    piped = nlp.pipe(texts, n_process=n_process, batch_size=5)
    for doc, alone in zip(piped, map(nlp, texts), strict=True):
        assert doc._.pieces == alone._.pieces
        assert doc._.piece_offsets == alone._.piece_offsets


def test_json_copy_and_pickle(nlp):
    doc = nlp(TEXT)
    exported = json.loads(json.dumps(doc.to_json(["pieces", "piece_ids"])))
    assert exported["_"] == {"pieces": doc._.pieces, "piece_ids": doc._.piece_ids}
    assert doc.copy()._.pieces == doc._.pieces
    assert pickle.loads(pickle.dumps(doc._.pieces)).ids == doc._.piece_ids


@pytest.mark.parametrize("padding", ["", " and so on" * 40])
def test_retokenizing_never_leaves_stale_pieces(nlp, padding):
    doc = nlp(TEXT + padding)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    with pytest.raises(ValueError, match=STALE):
        doc[0]._.pieces  # noqa: B018
    with doc.retokenize() as retokenizer:  # back to the first length
        retokenizer.split(doc[0], ["Token", "izers"], heads=[(doc[0], 1), doc[1]])
    for tokens in (doc, doc[0], doc[1:3], doc[3]):
        with pytest.raises(ValueError, match=STALE):
            tokens._.pieces  # noqa: B018
    assert nlp.get_pipe("pieces")(doc)[3]._.pieces == ["5", "##k", "##m"]


@pytest.mark.filterwarnings("ignore:.*W101")
def test_docs_made_from_other_docs(nlp):
    doc = nlp(TEXT)
    parts = [doc[1:].as_doc(), doc[:3].as_doc(copy_user_data=True)]
    for made in (*parts, Doc.from_docs([doc, doc])):
        with pytest.raises(ValueError, match=STALE):
            made[0]._.pieces  # noqa: B018


def test_a_package_and_a_docbin_open_offline_in_a_new_process(nlp, tmp_path):
    DocBin(docs=[nlp(TEXT)], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    nlp.to_disk(tmp_path / "saved")
    package(tmp_path / "saved", tmp_path, create_sdist=False, silent=True)
    code = f"""
import json, spacy
vocab = spacy.blank("en").vocab
(stored,) = spacy.tokens.DocBin().from_disk("docs.spacy").get_docs(vocab)
from_docbin = stored._.pieces
nlp = spacy.load("en_pipeline-0.0.0/en_pipeline/en_pipeline-0.0.0")
print(json.dumps([from_docbin, nlp({TEXT!r})._.pieces]))
"""
    stored, packaged = json.loads(run_offline(code, tmp_path))
    requirements = srsly.read_json(tmp_path / "en_pipeline-0.0.0/meta.json")[
        "requirements"
    ]
    assert stored == packaged == nlp(TEXT)._.pieces
    assert any(
        name.replace("_", "-").startswith("spacy-pieces") for name in requirements
    )


def test_bytes_and_pickle_hold_the_vocabulary_but_no_users_words(nlp):
    component = nlp.get_pipe("pieces")
    before = component.to_bytes(), pickle.dumps(component)
    wanted = nlp("Qwzrtplk is private")._.pieces
    assert (component.to_bytes(), pickle.dumps(component)) == before
    for copy in (
        make_pipeline().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert copy("Qwzrtplk is private")._.pieces == wanted


def test_the_mode_can_be_overridden_at_load(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={"components.pieces.model.mode": "token"})
    assert loaded("5km")._.pieces == ["5", "km"]


def test_a_component_with_no_loader_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("pieces")
    with pytest.raises(ValueError, match="Give it a `loader`"):
        nlp.initialize()


@pytest.mark.parametrize("stored_as", ["tokenizers", "sentencepiece", "chars"])
def test_stored_vocabularies_of_format_1_open(stored_as):
    data = (FIXTURES / f"vocabulary-v1-{stored_as}.bin").read_bytes()
    vocabulary = Vocabulary.from_bytes(data)
    ids, _ = vocabulary.encode(["the cats"])
    assert vocabulary.stored_as == stored_as
    assert vocabulary.decode(ids) == "the cats"


def test_a_stored_pipeline_and_doc_of_format_1_open():
    nlp = spacy.load(FIXTURES / "pipeline-v1")
    (stored,) = DocBin().from_disk(FIXTURES / "pieces-v1.spacy").get_docs(nlp.vocab)
    for doc in (stored, nlp("the cats")):
        assert doc._.pieces == ["the", "cat", "##s"]
        assert doc._.piece_ids == [3, 4, 5]
        assert doc._.piece_offsets == [(0, 3), (4, 7), (7, 8)]


def test_newer_and_damaged_vocabularies_are_refused():
    data = (FIXTURES / "vocabulary-v1-tokenizers.bin").read_bytes()
    newer = srsly.msgpack_dumps(srsly.msgpack_loads(data) | {"version": 99})
    with pytest.raises(ValueError, match="newer spacy-pieces"):
        Vocabulary.from_bytes(newer)
    for damaged in (data[:-9], data.replace(b"cat", b"cot"), b"", b"\x01"):
        with pytest.raises(ValueError, match="damaged or cut off"):
            Vocabulary.from_bytes(damaged)
