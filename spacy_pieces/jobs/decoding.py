"""Turns an encoded corpus back into texts."""

from collections.abc import Iterator
from typing import Any

from spacy.tokens import Doc

from ..corpora import Corpus, Source, as_corpus
from ..corpora.records import place, read_records
from ..corpora.streams import File
from ..limits import MAX_ENCODED_CHARACTERS
from ..opening import VocabularySource, open_vocabulary
from ..pipeline.annotations import get_pieces
from ..vocabularies import Vocabulary
from .progress import with_progress
from .rows import IDS_COLUMN
from .stamps import OTHER_VOCABULARY, STAMP_COLUMN, check_stamp, stamp_of

_SEPARATORS = str.maketrans("[],", "   ")


def decode_corpus(
    vocabulary: VocabularySource,
    corpus: Source,
    *,
    skip_control: bool = True,
    progress: bool = False,
) -> Iterator[str]:
    """Stream the text of every row, as the vocabulary's decoder gives it.

    corpus: What `encode_corpus` wrote, any table with a column of ids (by default
        `input_ids`), or lines of ids. A stream is JSONL unless its format is given.
    """
    corpus = as_corpus(corpus)
    texts = _decode(open_vocabulary(vocabulary), corpus, skip_control)
    return with_progress(texts, corpus, progress)


def _decode(vocabulary: Vocabulary, corpus: Corpus, skip: bool) -> Iterator[str]:
    stamp, column = stamp_of(vocabulary), corpus.column or IDS_COLUMN
    # The unknown piece stays, to show where text was lost.
    skipped = vocabulary.control_ids - {vocabulary.roles.get("unk")} if skip else set()
    for file in corpus.files:
        if file.format in (None, "jsonl"):
            file = File(file.path, "jsonl", MAX_ENCODED_CHARACTERS)
        with corpus.open(file) as stream:
            for number, value, row in read_records(
                stream, file, column, [STAMP_COLUMN]
            ):
                try:
                    check_stamp(row.get(STAMP_COLUMN), stamp)
                    ids = [id_ for id_ in _ids(value, vocabulary) if id_ not in skipped]
                    text = vocabulary.decode(ids, skip_control=False)
                except ValueError as error:
                    raise ValueError(f"{place(file, number)}: {error}") from None
                yield text


def _ids(value: Any, vocabulary: Vocabulary) -> list[int]:
    if isinstance(value, Doc):
        return _doc_ids(value, vocabulary)
    ids = value
    # A list that opens and never closes was cut off.
    if isinstance(value, str) and value.count("[") == value.count("]"):
        words = value.translate(_SEPARATORS).split()
        ids = [int(word) if word.isdecimal() else word for word in words]
    if not isinstance(ids, list) or not set(map(type, ids)) <= {int}:
        raise ValueError(
            f"{value!r:.40} is not a list of ids. Give a corpus that `encode` wrote, "
            "or choose the column of ids (--column)."
        )
    return ids


def _doc_ids(doc: Doc, vocabulary: Vocabulary) -> list[int]:
    pieces = get_pieces(doc)
    ids = pieces.ids
    if [vocabulary.pieces[id_] for id_ in ids if id_ < len(vocabulary)] != pieces:
        raise ValueError(OTHER_VOCABULARY)
    return [*vocabulary.opening, *ids, *vocabulary.closing]
