"""The protocol that every kind of vocabulary follows."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..ragged import Bools, Ints, row_numbers
from . import storage

# Stands in for the text before a token, so that a segmenter treats the token as
# it would in the middle of a text. Two Linear B letters: normalisers leave them
# alone, and no text has them in this order.
ANCHOR = "\U000100fa\U0001005d"
GAP = " \t\r\n"


class Start(IntEnum):
    """What comes just before a stretch of text."""

    GLUED = 0  # a character that is not whitespace
    SPACED = 1  # one space
    TEXT = 2  # nothing
    CONTINUED = 3  # part of the same word


class Segments(NamedTuple):
    """The pieces of several texts, end to end, without markers."""

    ids: Ints  # (n_pieces,)
    spans: Ints  # (n_pieces, 2): start and end characters in the piece's own text
    counts: Ints  # (n_texts,)

    def after(self, prefix: str) -> "Segments":
        """Count characters from the end of a prefix, and drop its anchor's pieces."""
        ids, spans, counts = self
        if prefix.startswith(ANCHOR):
            kept = (spans[:, 0] >= len(ANCHOR)) | (spans[:, 1] > len(ANCHOR))
            counts = np.bincount(row_numbers(counts)[kept], minlength=len(counts))
            ids, spans = ids[kept], spans[kept]
        return Segments(ids, np.maximum(spans - len(prefix), 0), counts)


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
    def segment(self, texts: Sequence[str], start: Start = Start.TEXT) -> Segments:
        """Split each text on its own, as if it came after `start`."""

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
    def marks_continuation(self) -> bool:
        """Whether `Start.CONTINUED` gives other pieces than `Start.GLUED`."""
        return False

    def word_sides(self, character: str) -> tuple[bool, bool]:
        """Whether a word may go on into `character`, and on from it."""
        return False, False

    def recut(
        self, text: str, ids: Ints, spans: Ints, cuts: Ints
    ) -> tuple[Ints, Ints, Ints]:
        """Split anew the pieces of `text` that cross one of `cuts`, if this kind can.

        Returns ids, spans, and the old piece that each came from.
        """
        return ids, spans, np.arange(len(ids))

    def common_words(self) -> Iterable[str]:
        """Words that are likely to come after a space, the likeliest first."""
        return ()

    @cached_property
    def blank(self) -> Bools:
        """For every id, whether its piece stands for whitespace alone."""
        spaces = "ĠĊĉčċČ " if self.kind == "byte_bpe" else "▁ \t\r\n"
        return np.array([not piece.strip(spaces) for piece in self.pieces])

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
        ids, _, counts = self.segment(texts)
        return ids, counts

    def decode(self, ids: Iterable[int], *, skip_control: bool = True) -> str:
        """Turn ids back into text, as the checkpoint's decoder does."""
        listed = ids.ravel().tolist() if hasattr(ids, "ravel") else list(ids)
        if listed and not 0 <= min(listed) <= max(listed) < len(self):
            stray = next(id_ for id_ in listed if not 0 <= id_ < len(self))
            raise ValueError(
                f"Id {stray} is not in this vocabulary, whose ids run from 0 to "
                f"{len(self) - 1}. Decode with the vocabulary that encoded the text."
            )
        if skip_control:
            listed = [id_ for id_ in listed if id_ not in self.control_ids]
        return self.join(listed)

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
    def from_bytes(data: bytes) -> "Vocabulary":
        vocabulary: Vocabulary = storage.load(data)
        return vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.to_bytes(), self.allowed)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _unpickle(data: bytes, allowed: frozenset[str]) -> Vocabulary:
    return Vocabulary.from_bytes(data).allowing(allowed)
