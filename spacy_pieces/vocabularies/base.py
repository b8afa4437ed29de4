"""The protocol that every kind of vocabulary follows."""

import string
from abc import ABC, abstractmethod
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, NoReturn, Self

import numpy as np

from ..collector import collector_paused
from ..ragged import Ints
from . import storage

# Stands in for the text before a token, so that a segmenter treats the token as
# it would in the middle of a text. Two Linear B letters: normalisers leave them
# alone, and no text has them in this order.
ANCHOR = "\U000100fa\U0001005d"
GAP = " \t\r\n"
PLAIN = frozenset(string.ascii_letters + string.digits)


class Start(IntEnum):
    """What comes just before a stretch of text."""

    GLUED = 0  # a character that is not whitespace
    SPACED = 1  # one space
    TEXT = 2  # nothing
    CONTINUED = 3  # part of the same word


#: A piece's id, and the characters at which it starts and ends in its text.
Piece = tuple[int, int, int]


def after_prefix(pieces: list[Piece], prefix: str) -> list[Piece]:
    """Count characters from the end of a prefix, and drop its anchor's pieces."""
    if not prefix:
        return pieces
    width, anchor = len(prefix), len(ANCHOR) if prefix.startswith(ANCHOR) else 0
    return [
        (id_, start - width if start > width else 0, end - width if end > width else 0)
        for id_, start, end in pieces
        if start >= anchor or end > anchor
    ]


def end_to_end(rows: Iterable[Sequence[int]]) -> tuple[Ints, Ints]:
    """Rows of ids as one array, and each row's length."""
    ids, lengths = array("i"), []
    for row in rows:
        ids.extend(row)
        lengths.append(len(row))
    return np.frombuffer(ids, dtype=np.int32), np.array(lengths, dtype=np.intp)


class Origins(NamedTuple):
    """For each piece of an edited vocabulary, its pieces before any edit."""

    ids: Ints  # (n_old_pieces,)
    counts: Ints  # (n_pieces,): 1 for a kept piece


class Vocabulary(ABC):
    """Pieces, their ids and the rules that split text into them. Immutable."""

    #: The name under which `storage` finds the class.
    stored_as: ClassVar[str]

    #: byte_bpe, wordpiece, sentencepiece, bpe, char or word.
    kind: str
    #: The string of every id.
    pieces: Sequence[str]
    #: The markers before and after a text.
    opening: tuple[int, ...]
    closing: tuple[int, ...]
    #: Ids that text never encodes to, the unknown piece and `allowed` aside.
    control_ids: frozenset[int]
    #: Ids by role (unk, pad, bos, eos, cls, sep, mask), for the roles it has.
    roles: Mapping[str, int]
    #: The most pieces that the checkpoint takes at once, if it says.
    max_length: int | None = None
    #: Control pieces that text may spell.
    allowed: frozenset[str] = frozenset()
    #: Set if the vocabulary was edited.
    origins: Origins | None = None

    @abstractmethod
    def segment(self, text: str, start: int = Start.TEXT) -> list[Piece]:
        """The pieces of a text, without markers, as if it came after a `Start`."""

    @abstractmethod
    def join(self, ids: list[int]) -> str:
        """The text of valid ids."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """The constructor's keyword arguments, as msgpack can store them."""

    @property
    def splits_at_spaces(self) -> bool:
        """Whether cutting a text at single spaces always leaves its pieces alone."""
        return False

    @property
    def splits_at_tokens(self) -> bool:
        """Whether cutting a text between two of its pieces leaves them alone."""
        return False

    @property
    def splits_between_words(self) -> bool:
        """Whether a text can be cut wherever `word_sides` says that no word goes on."""
        return False

    @property
    def drops_gaps(self) -> bool:
        """Whether any run of `GAP` characters has no piece, and reads as one space."""
        return False

    @property
    def added_ids(self) -> Collection[int]:
        """Pieces that are matched before the text is segmented."""
        return ()

    @property
    def binding_characters(self) -> frozenset[str]:
        """Characters that the normaliser may rewrite along with the one before."""
        return frozenset()

    @property
    def trailing_marks(self) -> frozenset[str]:
        """Marks that, after a `PLAIN` character and before a space, can be cut
        off with no piece changed. Only ever a short cut.
        """
        return frozenset()

    @property
    def marks_continuation(self) -> bool:
        """Whether `Start.CONTINUED` gives other pieces than `Start.GLUED`."""
        return False

    def word_sides(self, character: str) -> tuple[bool, bool]:
        """Whether a word may go on into `character`, and on from it."""
        return False, False

    def recut(self, text: str, pieces: list[Piece], cuts: list[int]) -> list[Piece]:
        """Split anew the pieces that cross one of `cuts`, if this kind can."""
        return pieces

    def common_words(self) -> Iterable[str]:
        """Words that are likely to come after a space, the likeliest first."""
        return ()

    @cached_property
    def blank_ids(self) -> frozenset[int]:
        """Pieces that stand for whitespace alone."""
        spaces = "ĠĊĉčċČ " if self.kind == "byte_bpe" else "▁ \t\r\n"
        return frozenset(i for i, p in enumerate(self.pieces) if not p.strip(spaces))

    @cached_property
    def loose_ids(self) -> frozenset[int]:
        """Pieces after which text is not read as it is after a word."""
        return self.blank_ids.union(self.added_ids)

    @cached_property
    def piece_array(self) -> np.ndarray:
        """`pieces` as an array of objects, to look up many ids at once."""
        return np.array(self.pieces, dtype=object)

    @cached_property
    def piece_ids(self) -> Mapping[str, int]:
        """The id of every piece. Of two equal pieces, the later one counts."""
        return {piece: id_ for id_, piece in enumerate(self.pieces)}

    @property
    def unwrapped(self) -> "Vocabulary":
        """The vocabulary that does the segmenting: itself, unless it was edited."""
        return self

    def __len__(self) -> int:
        return len(self.pieces)

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The texts' ids end to end, without markers, and each text's count."""
        return end_to_end([id_ for id_, _, _ in self.segment(text)] for text in texts)

    def decode(self, ids: Iterable[int], *, skip_control: bool = True) -> str:
        """Turn ids back into text, as the checkpoint's decoder does."""
        listed = ids.ravel().tolist() if hasattr(ids, "ravel") else list(ids)
        size, skipped = len(self.pieces), self.control_ids if skip_control else ()
        return self.join(
            [
                id_ if 0 <= id_ < size else self._refuse_id(id_)
                for id_ in listed
                if id_ not in skipped
            ]
        )

    def _refuse_id(self, id_: int) -> NoReturn:
        raise ValueError(
            f"Id {id_} is not in this vocabulary, whose ids run from 0 to "
            f"{len(self) - 1}. Decode with the vocabulary that encoded the text."
        )

    def allowing(self, special: Iterable[str]) -> Self:
        """This vocabulary, with text allowed to spell the given control pieces."""
        allowed = frozenset(special)
        if allowed == self.allowed:
            return self
        control = [self.pieces[id_] for id_ in sorted(self.control_ids)]
        if strays := sorted(allowed.difference(control)):
            raise ValueError(
                f"allowed_special lists {strays}, but this vocabulary's control "
                f"pieces are {control[:12]}{' and more' * (len(control) > 12)}."
            )
        vocabulary = type(self)(**self.state())
        vocabulary.allowed = allowed
        return vocabulary

    def to_bytes(self) -> bytes:
        return storage.dump(self.stored_as, self.state())

    @staticmethod
    @collector_paused()
    def from_bytes(data: bytes) -> "Vocabulary":
        vocabulary: Vocabulary = storage.load(data)
        return vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.to_bytes(), self.allowed)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _unpickle(data: bytes, allowed: frozenset[str]) -> Vocabulary:
    return Vocabulary.from_bytes(data).allowing(allowed)
