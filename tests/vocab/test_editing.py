import pickle
from functools import cache

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_pieces.editing import edit_vocabulary, encode_words
from spacy_pieces.editing import report as reasons
from spacy_pieces.encoders import Encoder
from spacy_pieces.training import train_vocabulary
from spacy_pieces.vocabularies.origins import follow_edit, follow_id

from .. import helpers
from ..checkpoints import BERT, BERT_CHINESE, BERT_UNCASED, ROBERTA, T5, vocabulary
from ..helpers import ids_of, make_doc, token_pieces
from .kinds import ADDED, CORPUS, EVERY, TRAINED, edited, ids, pieces, small

every_kind = pytest.mark.parametrize("kind", EVERY)
nlp = spacy.blank("en")
NEAR_ADDED = [*ADDED, "new", "york", "p", "y", "ゃ", "き", "ﾞ", " ", " ", " ", "\n", ","]


@st.composite
def docs(draw):
    parts = st.sampled_from(NEAR_ADDED) | st.sampled_from(helpers.FRAGMENTS)
    words = st.lists(parts, min_size=1, max_size=2).map("".join)
    return make_doc(*draw(st.lists(words | words.map("{} ".format), max_size=8)))


@cache
def encoder(build, kind, mode):
    return Encoder(build(kind), mode)


@cache
def with_new_york(name):
    return edit_vocabulary(vocabulary(name), add=["New York", "spacy", "New  York"])


@pytest.mark.parametrize(
    ("build", "kind"), [(small, k) for k in TRAINED] + [(edited, k) for k in EVERY]
)
@settings(max_examples=40)
@given(doc=docs())
def test_text_mode_gives_the_ids_of_the_text(build, kind, doc):
    own = build(kind)
    wanted = [*own.opening, *ids(own, doc.text), *own.closing]
    assert ids_of(encoder(build, kind, "text"), doc) == wanted
    for token, start, end in helpers.piece_spans(encoder(build, kind, "context"), doc):
        assert token.idx <= start <= end <= token.idx + len(token)


@every_kind
def test_an_added_word_matches_only_a_whole_word(kind):
    base = small(kind)
    new, report = edit_vocabulary(base, add=["art", "new york", "new york"])
    assert len(new) == len(base) + 2
    assert report.skipped == [("new york", reasons.REPEATED)]
    for text in (
        "a party",
        "a smart cat",
        "the arts",
        "we renew yorkers",
        "a new yorker",
    ):
        assert ids(new, text) == ids(base, text)
    text = "the art in new york, the cat"
    assert [i for i in ids(new, text) if i >= len(base)] == [*report.added.values()]
    assert new.decode(ids(new, "the art in new york")) == "the art in new york"


@every_kind
def test_a_word_of_unknown_characters(kind):
    new, report = edit_vocabulary(small(kind), add=["привет"])
    assert report.added["привет"] in ids(new, "the привет cat")
    assert report.added["привет"] not in ids(new, "the пшивет cat")
    assert new.decode(ids(new, "the привет cat")) == "the привет cat"


@every_kind
def test_kept_pieces_keep_their_rows_and_new_ones_get_the_mean(kind):
    base = small(kind)
    new, report = edit_vocabulary(base, add=["catdog"], remove_regex="[▁Ġ]?o")
    matrix = np.random.default_rng(0).normal(size=(len(base) + 7, 3))
    followed = follow_edit(new, matrix)
    kept = [id_ for id_, piece in enumerate(base.pieces) if piece not in report.removed]
    assert report.removed
    assert new.pieces[:-1] == [base.pieces[id_] for id_ in kept]
    assert np.array_equal(followed[:-1], matrix[kept])
    [old] = encode_words(base, ["catdog"], markers=False)
    assert np.allclose(followed[-1], matrix[old].mean(axis=0))
    assert follow_id(new, kept[-1]) == len(kept) - 1
    assert follow_id(new, base.piece_ids[report.removed[0]]) is None
    assert follow_edit(base, matrix) is matrix


@every_kind
def test_a_second_edit_still_leads_back_to_the_base(kind):
    first = pickle.loads(pickle.dumps(edited(kind)))
    assert ids(first, " ".join(ADDED)) == ids(edited(kind), " ".join(ADDED))
    second, report = edit_vocabulary(
        first, add=["dogcat", "art"], remove_regex=".?catd"
    )
    assert report.skipped == [("art", reasons.PRESENT)]
    assert len(second) == len(first)
    matrix = np.arange(len(small(kind)), dtype=float)
    rows = dict(zip(first.pieces, follow_edit(first, matrix), strict=True))
    again = dict(zip(second.pieces, follow_edit(second, matrix), strict=True))
    assert all(again[piece] == rows[piece] for piece in second.pieces[:-1])
    assert pieces(second, "a new york") == pieces(first, "a new york")


@every_kind
@pytest.mark.parametrize("exact", [False, True])
def test_pruning_keeps_the_pieces_of_the_corpus(kind, exact):
    base, texts = small(kind), ["the cat cannot party (5km)", "東京の cards"]
    new, _ = edit_vocabulary(base, prune=iter(texts), prune_exact=exact)
    assert len(new) < len(base)
    for mode in ["text"] if exact or kind == "word" else ["text", "context", "token"]:
        before, after = encoder(small, kind, mode), Encoder(new, mode)
        for doc in [*nlp.pipe(texts), make_doc("the ", "c", "at ", "par", "ty")]:
            assert token_pieces(after, doc) == token_pieces(before, doc)


@every_kind
def test_removing_all_leaves_what_every_text_needs(kind):
    new, report = edit_vocabulary(small(kind), remove_regex=".")
    assert {new.pieces[id_] for id_ in new.roles.values()} <= set(report.protected)
    assert 0 <= max(ids(new, CORPUS[0])) < len(new)


def test_bpe_without_a_piece_that_merges_need():
    new, report = edit_vocabulary(small("bpe"), remove_regex="..$")
    assert "he" in report.removed
    assert "Ġthe" in new.pieces

    @given(text=helpers.texts)
    def check(text):
        assert new.decode(ids(new, text)) == text

    check()


def test_the_report_says_why_words_were_skipped():
    words = [
        "Spacy",
        "SPACY",
        "The",
        " ",
        "\u200b",
        "[unused7]",
        "[SEP]",
        "New York",
        None,
    ]
    base = vocabulary(BERT_UNCASED)
    new, report = edit_vocabulary(base, add=words, remove_regex=r"\[unused\d+\]|\[PAD")
    assert report.added == {"Spacy": 29528, "New York": 29529}
    assert report.multiword == ["New York"]
    assert [reason for _, reason in report.skipped] == [
        *(reasons.REPEATED, reasons.PRESENT, reasons.EMPTY, reasons.EMPTY),
        *(reasons.MATCHES_PATTERN, reasons.PRESENT, reasons.EMPTY),
    ]
    assert (len(report.removed), report.protected) == (994, ["[PAD]"])
    assert "only within one token" in str(report)
    assert pieces(new, "SpaCy in NEW YORK") == ["spacy", "in", "new york"]
    assert new.opening + new.closing == (2, 3)


@pytest.mark.parametrize("name", [BERT, ROBERTA, T5])
def test_a_multiword_piece_stays_within_a_token_but_in_text_mode(name):
    new, report = with_new_york(name)
    place, word = report.added["New York"], report.added["spacy"]
    apart = make_doc("in ", "New ", "York", ", ", "spacy", ".")
    merged = make_doc("in ", "New York", ", ", "spacy", ".")
    text, context = Encoder(new, "text"), Encoder(new, "context")
    assert {place, word} <= set(ids_of(text, apart))
    assert {place, word} & set(ids_of(context, apart)) == {word}
    assert helpers.id_rows(context, merged)[2] == [place]
    assert new.decode(ids(new, apart.text)) == apart.text


@pytest.mark.parametrize("name", [BERT_CHINESE, ROBERTA, "unigram", "japanese_bert"])
def test_a_word_without_spaces_around_it(name):
    base = small(name) if name in EVERY else vocabulary(name)
    new, report = edit_vocabulary(base, add=["京東"])
    rows = helpers.id_rows(Encoder(new), make_doc("。", "京東", "。"))
    assert rows[2] == [report.added["京東"]]


def test_a_word_in_two_scripts_matches_in_any_case():
    new, _ = edit_vocabulary(vocabulary(BERT_UNCASED), add=["A股"])
    assert pieces(new, "the A股, a股")[1::2] == ["a股", "a股"]
    assert "a股" not in pieces(new, "aa股")


def test_a_listed_piece_that_no_text_gets_is_put_to_use():
    base = vocabulary(BERT_UNCASED)
    new, report = edit_vocabulary(base, add=["...", "spacy"])
    assert report.added == {"...": base.piece_ids["..."], "spacy": len(base)}
    assert pieces(new, "so ... spacy") == ["so", "...", "spacy"]
    assert len(new.origins.counts) == len(new) == len(base) + 1
    assert not edit_vocabulary(new, add=["..."])[1].added


def test_words_map_to_ids_with_markers():
    new, report = with_new_york(BERT)
    found = encode_words(new, ["##ing", "New York", "spacy", "a b", "", "[SEP]"])
    added = [[101, id_, 102] for id_ in report.added.values()]
    assert found[:5] == [[101, 1158, 102], *added, [101, 170, 171, 102], [101, 102]]
    assert 102 not in found[5][:-1]


def test_an_allowed_control_piece_survives_an_edit():
    allowed = pickle.loads(pickle.dumps(edited("unigram").allowing(["<mask>"])))
    assert {"<mask>", "▁art"} <= set(pieces(allowed, "the art <mask>"))
    assert "<mask>" not in pieces(edited("unigram"), "the <mask>")


def test_a_phrase_with_a_dropped_word_is_skipped():
    base = train_vocabulary(CORPUS, "word", unk_piece="")
    new, report = edit_vocabulary(base, add=["new jersey", "new york", "zebra"])
    assert report.skipped == [("new jersey", reasons.DROPPED_PART)]
    assert pieces(new, "new old york zebra") == ["new", "york", "zebra"]
    assert len(follow_edit(new, np.ones((len(base), 2)))) == len(base) + 2


def test_words_from_a_file_as_people_save_it(tmp_path):
    (tmp_path / "words.txt").write_bytes("\ufeffart \r\n\r\nnew york\r\n".encode())
    _, report = edit_vocabulary(small("word"), add=tmp_path / "words.txt")
    assert (list(report.added), report.skipped) == (["art", "new york"], [])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"add": "art"}, r'a list, such as \["art"\]'),
        ({"add": [3]}, "int"),
        ({"add": ["x" * 1001]}, "over the limit"),
        ({"remove_regex": "[unused"}, "not a regular expression"),
        ({"prune": [""]}, "no text"),
    ],
)
def test_bad_input_is_named(edit, message):
    with pytest.raises((ValueError, TypeError, OSError), match=message):
        edit_vocabulary(small("word"), **edit)


def test_a_matrix_from_another_checkpoint_is_refused():
    with pytest.raises(ValueError, match="Use the checkpoint that the edit started"):
        follow_edit(edited("word"), np.ones((3, 2)))


@pytest.mark.parametrize("add", [["spacy"], ["spacy", "new york", "a中"]])
def test_line_breaks_keep_the_edited_vocabularys_own_ids(add):
    changed, _ = edit_vocabulary(vocabulary(BERT), add=add)
    parts = ["spacy", "new", "york", "a中", "s", ".", " ", "\n", "\r\n\t"]
    rows = np.random.default_rng(0).choice(parts, (300, 6)).tolist()
    texts = list(map("".join, rows))
    encoder = Encoder(changed, "text", preload=False)
    found = encoder.encode(list(nlp.pipe(texts)))
    assert found.ids.tolist() == encoder.encode_strings(texts).ids.tolist()
