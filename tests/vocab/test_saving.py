import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pieces.arrays import to_arrays
from spacy_pieces.editing import edit_vocabulary
from spacy_pieces.loaders import ParquetLoader
from spacy_pieces.saving import (
    export_tokenizer,
    load_vocabulary,
    save_vocabulary,
    write_unit_table,
)
from spacy_pieces.training import train_vocabulary
from spacy_pieces.vocabularies.chars import CharVocabulary
from spacy_pieces.vocabularies.origins import follow_edit

from .. import helpers
from ..checkpoints import BERT_UNCASED, MODERNBERT, vocabulary
from .kinds import ADDED, CORPUS, EVERY, edited, ids, pieces, small

pandas = pytest.importorskip("pandas")
FIXTURES = Path(__file__).parents[1] / "fixtures"
# The words that `tokenizers` can add to each kind.
EXPORTABLE = {
    "word": ["art", "ΟΔΟΣ"],
    "char": ["п"],
    "unit": ["きゅ"],
    "mora": ["ｷｭ"],
    "bpe": ["art", "привет", "東京都"],
    "wordpiece": ADDED,
    BERT_UNCASED: ADDED,
    MODERNBERT: ["catdog", "привет"],
}
PARTS = [*helpers.FRAGMENTS, *ADDED, *CORPUS, "ｷｭ", "ゃ", "Ａ", "A", "<unk>", "[SEP]"]


@pytest.fixture(scope="module", params=[*EVERY, BERT_UNCASED, MODERNBERT])
def exported(request, tmp_path_factory):
    from transformers import AutoTokenizer

    name, folder = request.param, tmp_path_factory.mktemp("export")
    base = small(name) if name in EVERY else vocabulary(name)
    edit = {"add": EXPORTABLE.get(name, []), "remove_regex": r"[▁Ġ]?th|\[unused"}
    new, _ = edit_vocabulary(base, **edit)
    export_tokenizer(new, folder)
    return new, AutoTokenizer.from_pretrained(folder)


@settings(max_examples=40)
@given(parts=st.lists(st.sampled_from(PARTS), max_size=6))
def test_an_export_has_the_same_ids_and_decoding(exported, parts):
    new, tokenizer = exported
    if new.kind == "sentencepiece" or new.unwrapped.stored_as == "transformers":
        # Their own classes let text spell a control piece.
        parts = [part for part in parts if part not in ("<unk>", "[SEP]")]
    text = "".join(parts)
    row = tokenizer(text)["input_ids"]
    assert row == [*new.opening, *ids(new, text), *new.closing]
    decoded = new.decode(row)
    if new.unwrapped.stored_as == "sentencepiece":
        decoded = decoded.strip()
    assert tokenizer.decode(row, skip_special_tokens=True) == decoded


def test_an_export_has_the_same_pairs(exported):
    new, tokenizer = exported
    wanted = to_arrays(new, ["the cat"], ["a dog"], pad=0)["ids"][0].tolist()
    assert tokenizer("the cat", "a dog")["input_ids"] == wanted


def test_listed_characters_are_not_normalised_in_an_export(tmp_path):
    from transformers import AutoTokenizer

    chars = CharVocabulary(pieces=["[UNK]", "Ａ", "１", "1", "が"], roles={"unk": 0})
    export_tokenizer(chars, tmp_path)
    text = "AＡ １1ｶﾞか\u3099"
    assert AutoTokenizer.from_pretrained(tmp_path)(text)["input_ids"] == ids(
        chars, text
    )


@pytest.mark.parametrize(("kind", "piece"), [("bpe", "ĠnewĠyork"), ("unigram", "▁art")])
def test_export_names_the_pieces_that_it_cannot_express(tmp_path, kind, piece):
    with pytest.raises(ValueError, match=piece):
        export_tokenizer(edited(kind), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_export_overwrites_nothing(tmp_path):
    (tmp_path / "tokenizer.json").write_text("mine")
    with pytest.raises(FileExistsError, match="not an empty folder"):
        export_tokenizer(small("word"), tmp_path)


@pytest.mark.parametrize("kind", EVERY)
def test_a_saved_file_keeps_the_edit(tmp_path, kind):
    save_vocabulary(edited(kind), tmp_path / "my.pieces")
    loaded, text = load_vocabulary(tmp_path / "my.pieces"), " ".join(ADDED + CORPUS)
    assert ids(loaded, text) == ids(edited(kind), text)
    matrix = np.arange(len(small(kind)), dtype=float)
    assert np.array_equal(
        follow_edit(loaded, matrix), follow_edit(edited(kind), matrix)
    )


def test_files_of_the_first_format_open():
    words = load_vocabulary(FIXTURES / "vocabulary-v1-edited-words.pieces")
    assert pieces(words, "The art in New York") == ["the", "art", "<unk>", "new york"]
    assert follow_edit(words, np.arange(6.0)).tolist() == [0, 1, 2, 4, 5, 1, 4.5]
    table = ParquetLoader(path=FIXTURES / "units-v1.parquet").load()
    for morae in (table, load_vocabulary(FIXTURES / "vocabulary-v1-units.pieces")):
        assert ids(morae, "ｷｬった ") == [10, 11, 12, 2]


def test_a_table_from_pandas_loads_with_its_ids(tmp_path):
    path = tmp_path / "table.parquet"
    pandas.Series({"かっ": 10, " ": 11, "た": 14}).to_frame().to_parquet(path)
    table = ParquetLoader(path=path).load()
    assert to_arrays(table, ["かった\n か"], width=6)["ids"].tolist() == [
        [10, 14, 2, 0, 3, 1]
    ]
    assert table.decode([10, 11, 12, 14]) == "かっ た"
    assert ParquetLoader(path=path, add_eos=False).load().closing == ()
    pandas.Series({"한": 10, "국": 11}).to_frame().to_parquet(path)
    assert ids(ParquetLoader(path=path).load(), "한ゃ국") == [10, 0, 11]


@pytest.mark.parametrize("kind", ["unit", "mora"])
def test_pandas_reads_our_table(tmp_path, kind):
    path = tmp_path / "table.parquet"
    trained = train_vocabulary(
        ["きゃった ね"], kind, reserved=["<ja>"], bos_piece="<s>"
    )
    write_unit_table(trained, path)
    frame = pandas.read_parquet(path)
    assert (list(frame), frame.index.name, frame["0"].dtype) == (["0"], None, "int64")
    assert frame["0"].to_dict() == {"きゃ": 10, "っ": 11, "た": 12, " ": 13, "ね": 14}
    loaded = ParquetLoader(path=path).load()
    assert loaded.state() == trained.state()


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"unit": ["a", "a"], "id": [10, 11]}, "twice"),
        ({"unit": ["a", "b"], "id": [10, 10]}, "the same id"),
        ({"unit": ["a"], "id": [3]}, "Number units from 10"),
        ({"unit": ["a"], "id": [10**12]}, "not a whole number"),
        ({"unit": ["a", None], "id": [10, 11]}, "no missing values"),
        ({"unit": ["a word"], "id": [10]}, "more than one unit"),
        ({"text": ["a"]}, "not a table of units"),
    ],
)
def test_a_bad_table_is_named(tmp_path, columns, message):
    pandas.DataFrame(columns).to_parquet(tmp_path / "table.parquet")
    with pytest.raises(ValueError, match=message):
        ParquetLoader(path=tmp_path / "table.parquet").load()


def test_cut_off_and_newer_files_are_refused(tmp_path):
    from pyarrow import parquet

    path = tmp_path / "file"
    table = parquet.read_table(FIXTURES / "units-v1.parquet")
    newer = {"spacy_pieces": json.dumps({"version": 2})}
    parquet.write_table(table.replace_schema_metadata(newer), path)
    with pytest.raises(ValueError, match="newer spacy-pieces"):
        ParquetLoader(path=path).load()
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="cut off"):
        ParquetLoader(path=path).load()
    with pytest.raises(ValueError, match="cut off"):
        load_vocabulary(path)
