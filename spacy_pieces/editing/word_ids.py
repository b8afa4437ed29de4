"""The ids of single words, as static embedding models look them up."""

from collections.abc import Iterable
from itertools import chain

from ..arrays.inputs import AnyEncoder, as_list, find_vocabulary
from ..training.texts import text_batches
from ..vocabularies.whole_words import word_piece_lists


def encode_words(
    encoder: AnyEncoder, words: Iterable[str], *, markers: bool = True
) -> list[list[int]]:
    """Each word's ids: a piece's own, or else those it gets in running text."""
    vocabulary = find_vocabulary(encoder)
    listed = list(chain.from_iterable(text_batches(as_list(words))))
    direct = [vocabulary.piece_ids.get(word) if word else None for word in listed]
    direct = [None if id_ in vocabulary.control_ids else id_ for id_ in direct]
    others = [w for w, id_ in zip(listed, direct, strict=True) if id_ is None and w]
    found = dict(zip(others, word_piece_lists(vocabulary, others), strict=True))
    opening, closing = (vocabulary.opening, vocabulary.closing) if markers else ((), ())
    return [
        [*opening, *(found.get(word, ()) if id_ is None else [id_]), *closing]
        for word, id_ in zip(listed, direct, strict=True)
    ]
