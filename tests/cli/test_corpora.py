import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_pieces.corpora import Corpus, read_shards, read_texts

from ..helpers import make_doc

TEXTS = ["one, two", "drei é"]


def read(folder, name, content, **settings):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_texts(path, **settings))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "one, two\ndrei é"),
        ("A.TXT", "\ufeffone, two\r\n \r\n\r\ndrei é\r\n"),
        ("mac.txt", "one, two\rdrei é\r"),
        ("joined.txt", "\ufeffone, two\n\ufeffdrei é\n"),
        ("bare", "one, two\ndrei é\n"),
        ("a.txt.gz", gzip.compress("one, two\ndrei é\n".encode(), mtime=0)),
        ("a.jsonl", '\ufeff{"text": "one, two"}\r\n\n{"id": 1, "Text": "drei é"}'),
        ("a.csv", 'id,text\n1,"one, two"\n2,drei é\n'),
        ("a.csv", "\ufeffID; Text \r\n1;one, two\r\n;\r\n\r\n2;drei é\r\n"),
        ("a.csv", "Export, May;\n\nid;text\n1;one, two\n2;drei é;\n"),
        ("a.csv", "sep=|\ntext|id\none, two|1\ndrei é|2\n"),
        ("a.csv", "text\none, two\ndrei é\n"),
        ("a.csv", '"text"\n"one, two"\n"drei é"\n'),
        ("a.csv", 'id, text\n1, "one, two"\n2, drei é\n'),
        ("a.tsv", "text\tid\none, two\t1\ndrei é\t2\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert read(tmp_path, name, content) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\n\nf\xe9e\n", "a.txt', line 3: this is not UTF-8"),
        ("a.txt", "text".encode("utf-16"), "line 1: this is not UTF-8"),
        ("a.txt.gz", gzip.compress(b"a" * 99, mtime=0)[:-9], "cut off"),
        ("a.txt", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("bare", '\n{"text": "a"}', "line 2: this looks like JSONL"),
        ("a.xlsx", "", "does not tell its format"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": "b', "line 3: this is not JSON"),
        ("a.jsonl", "[" * 100_000, "line 1: this is not JSON"),
        ("a.jsonl", '["a"]', "line 1: this is not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "line 2: .* no 'text' .* 'body'"),
        ("a.jsonl", '{"text": 7}', "line 1: 7 is not text"),
        ("a.jsonl", '{"text": "\\ud83d"}', "line 1: .* lone surrogate"),
        ("a.csv", "id;body\n1;a\n", "line 1: there is no 'text' among 'id', 'body'"),
        ("a.csv", "body,type\na,text\nb,image\n", "no 'text' among 'body', 'type'"),
        ("a.csv", "text,text\na,b\n", "more than one 'text'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c,d\n', "line 4: this row has 3 cells"),
        ("a.csv", "id,text\n1\n", "line 2: this row has 1 cells"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: this row is not CSV"),
        ("a.parquet", "PAR1", "not parquet"),
        ("a.spacy", "text", "not a .spacy file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_its_place(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, name, content)


def test_the_longest_line(tmp_path):
    longest = "a" * 10_000_000
    assert read(tmp_path, "a.txt", f"{longest}\n{longest}") == [longest] * 2
    with pytest.raises(ValueError, match="line 2: this line is over the limit"):
        read(tmp_path, "a.txt", f"a\n{longest}a\n")


def test_only_newlines_end_a_text(tmp_path):
    text = " a\u2028b\x85c\x0cd "
    assert read(tmp_path, "a.txt", text + "\n") == [text]


def test_missing_values_keep_their_rows(tmp_path):
    content = '{"text": null}\n{"text": NaN}\n{"text": "a"}'
    assert read(tmp_path, "a.jsonl", content) == ["", "", "a"]
    assert read(tmp_path, "a.csv", "id,text\n1,\n2,a\n") == ["", "a"]
    table = pd.DataFrame({"Body": [None, "a"], "n": [1, 2]}).to_parquet()
    assert read(tmp_path, "a.parquet", table, column="body") == ["", "a"]
    with pytest.raises(ValueError, match="row 1: 1 is not text"):
        read(tmp_path, "a.parquet", table, column="n")


def test_folder_is_read_in_order_of_name(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "b" / "z.jsonl").write_text('{"text": "2"}')
    DocBin(docs=[make_doc("3")]).to_disk(tmp_path / "c.spacy")
    for name, text in {
        "a.txt": "1",
        "d.txt": "4",
        ".h.txt": "no",
        "R.md": "no",
    }.items():
        (tmp_path / name).write_text(text)
    assert list(read_texts(tmp_path)) == ["1", "2", "3", "4"]
    assert list(read_texts(tmp_path, format="text")) == ["1", "4"]
    shards = [s.texts or [doc.text for doc in s.docs()] for s in read_shards(tmp_path)]
    assert shards == [["1", "2"], ["3"], ["4"]]


def test_folder_without_known_names(tmp_path):
    (tmp_path / "wiki_00").write_text('{"text": "a"}')
    assert list(read_texts(tmp_path, format="jsonl")) == ["a"]
    with pytest.raises(FileNotFoundError, match="has no file that ends in"):
        read_texts(tmp_path)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(
    ("format", "content"),
    [
        (None, "\n".join(TEXTS).encode()),
        ("csv", pd.DataFrame({"text": TEXTS}).to_csv().encode()),
        ("parquet", pd.DataFrame({"text": TEXTS}).to_parquet()),
        ("spacy", DocBin(docs=[make_doc(text) for text in TEXTS]).to_bytes()),
    ],
    ids=["text", "csv", "parquet", "spacy"],
)
def test_standard_input(monkeypatch, format, content):
    stdin = io.TextIOWrapper(Pipe(content))
    monkeypatch.setattr("sys.stdin", stdin)
    corpus = Corpus("-", format=format)
    assert list(read_texts(corpus)) == TEXTS
    assert (corpus.position, stdin.closed) == (len(content), False)


@given(
    st.lists(st.text(st.sampled_from('a é,;\t|"\\\n\u2028'), max_size=8), max_size=6),
    st.sampled_from(",;\t|"),
    st.integers(1, 60),
)
def test_any_texts_come_back(tmp_path_factory, texts, separator, shard_size):
    folder = tmp_path_factory.mktemp("any")
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("n", "text"), *enumerate(texts)])
    assert read(folder, "a.csv", table.getvalue()) == texts
    records = [json.dumps({"text": text}, ensure_ascii=False) for text in texts]
    assert read(folder, "a.jsonl", "\n".join(records)) == texts
    shards = read_shards(folder, shard_size)
    assert [text for shard in shards for text in shard.texts] == texts * 2
