"""Docs to encode, and ways to look at the result."""

from itertools import accumulate, pairwise

from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

VOCAB = Vocab()

# Stretches of text that tokenizers treat specially, to be mixed at random.
FRAGMENTS = [
    *["the", "cat", "Its", "unbelievable", "km", "5", "2000", "do", "n't", "'s", "US$"],
    *[".", ",", "...", "-", "----", "(", "'", "''", "``", "##", "▁", "Ġ", "½", "´"],
    *[" ", " ", " ", " ", "  ", "\n", "\r\n", "\t", "\n\n", "\xa0", "\u3000", "\u2028"],
    *["\u200b", "\ufffd", "\xad", "\x00", "\x0b", "\x1c", "\x85", "\u200d", "\ufeff"],
    *[
        "İstanbul",
        "ﬁne",
        "e\u0301",
        "\u0301",
        "ｶﾞｲﾄﾞ",
        "が",
        "中国",
        "人",
        "ΟΔΟΣ",
        "한국어",
    ],
    *["?", ")", '"', "、", "。", "ͺ", "ㅤ", "000"],
    *["สวัสดี", "привет", "😀", "👨\u200d👩\u200d👧", "|||IP_ADDRESS|||", "NOUN", "ID"],
]
texts = st.lists(
    st.sampled_from(FRAGMENTS) | st.text(st.characters(codec="utf-8"), max_size=2),
    max_size=12,
).map("".join)


def make_doc(*words):
    """A word that ends in a space, but is more than that, has a space after it."""
    spaces = [word.endswith(" ") and word != " " for word in words]
    stripped = [w[:-1] if s else w for w, s in zip(words, spaces, strict=True)]
    return Doc(VOCAB, stripped, spaces)


@st.composite
def docs(draw):
    """Any text, cut into tokens anywhere."""
    text = draw(texts)
    cuts = draw(st.sets(st.integers(0, len(text)), max_size=12))
    if draw(st.booleans()):
        cuts |= {index + 1 for index, char in enumerate(text) if char == " "}
    return make_doc(*[text[a:b] for a, b in pairwise(sorted({0, len(text), *cuts}))])


@st.composite
def worded_docs(draw):
    """Tokens as a tokenizer would give them: whole fragments, some with a space."""
    parts = st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(["", " "]))
    return make_doc(*map("".join, draw(st.lists(parts, max_size=10))))


any_docs = docs() | worded_docs()


def rows(ragged):
    ids = ragged.data.ravel().tolist()
    return [ids[a:b] for a, b in pairwise(accumulate(ragged.lengths, initial=0))]


def id_rows(encoder, doc):
    return rows(encoder.encode([doc]).raggeds()[0])


def ids_of(encoder, doc):
    return encoder.encode([doc]).ids.tolist()


def token_pieces(encoder, doc):
    """Each token's piece strings."""
    pieces = encoder.vocabulary.pieces
    return [[pieces[id_] for id_ in row] for row in id_rows(encoder, doc)[1:-1]]


def piece_spans(encoder, doc):
    """Each piece's token, start and end, without the markers."""
    encoded = encoder.encode([doc], spans=True)
    spans = iter(encoded.spans[encoded.lengths[0] :].tolist())
    return [
        (token, *[token.idx + offset for offset in next(spans)])
        for token, length in zip(doc, encoded.lengths[1:-1], strict=True)
        for _ in range(length)
    ]
