"""What there is to show: each token's pieces under each vocabulary."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from ..corpora import Shard
from ..encoders import Encoder
from ..files import is_unicode
from ..opening import VocabularySources, open_sources, token_rules
from ..tokenizing import DocMaker

Text = str | Doc | Span


class Piece(NamedTuple):
    text: str
    id: int
    unknown: bool


class Split(NamedTuple):
    """One text under one vocabulary."""

    name: str
    tokens: list[str]
    rows: list[list[Piece]]  # the opening markers, each token's, the closing markers

    @property
    def ids(self) -> list[int]:
        return [piece.id for row in self.rows for piece in row]

    def to_dict(self) -> dict[str, Any]:
        tokens = [
            {
                "text": token,
                "pieces": [piece.text for piece in row],
                "ids": [piece.id for piece in row],
            }
            for token, row in zip(self.tokens, self.rows[1:-1], strict=True)
        ]
        return {"name": self.name, "ids": self.ids, "tokens": tokens}


def split_texts(
    texts: Text | Iterable[Text],
    vocabularies: VocabularySources,
    *,
    mode: str | None = None,
    lang: str | None = None,
) -> list[list[Split]]:
    """For each text, its split under each vocabulary. Docs keep their own tokens."""
    listed = [texts] if isinstance(texts, Text) else list(texts)
    strings = [text for text in listed if isinstance(text, str)]
    if not all(map(is_unicode, strings)):
        raise ValueError("The text is not valid Unicode. Give it as UTF-8.")
    opened = open_sources(vocabularies)
    made: Iterator[Doc] = iter(())
    if strings:
        maker = DocMaker(token_rules(opened, lang))
        made = chain.from_iterable(maker.batches(Shard(strings)))
    docs = [next(made) if isinstance(text, str) else text for text in listed]
    encoders = [(item.name, item.encoder(mode)) for item in opened]
    return [[_split(doc, *named) for named in encoders] for doc in docs]


def _split(doc: Doc | Span, name: str, encoder: Encoder) -> Split:
    encoded, vocabulary = encoder.encode([doc]), encoder.vocabulary
    unknown = vocabulary.roles.get("unk")
    pieces = (
        Piece(vocabulary.pieces[id_], id_, id_ == unknown)
        for id_ in encoded.ids.tolist()
    )
    rows = [list(islice(pieces, length)) for length in encoded.lengths.tolist()]
    return Split(name, [token.text for token in doc], rows)
