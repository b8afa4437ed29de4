"""BPE, WordPiece, Unigram and word vocabularies, segmented by `tokenizers`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from ..files import is_unicode
from ..ragged import Ints
from . import spec as specs
from .base import GAP, Piece, Start, Vocabulary, end_to_end
from .direct import Segment
from .joining import as_bytes, joiner
from .splitting import Splitting
from .starting import Starts
from .word_cache import WordCache


class TokenizersVocabulary(Vocabulary):
    """A vocabulary described by a tokenizer.json.

    spec: The file's text, as `Tokenizer.to_str` writes it.
    roles: Ids by role. These and the file's special tokens are control ids.
    shadowed: Ids and strings of pieces that a later, equal piece hides.
    """

    stored_as = "tokenizers"

    def __init__(
        self,
        *,
        spec: str,
        roles: Mapping[str, int] | None = None,
        max_length: int | None = None,
        shadowed: Sequence[tuple[int, str]] = (),
    ) -> None:
        self.spec = spec
        self.max_length = max_length
        self._shadowed = shadowed
        self.parsed = parsed = specs.parse(spec)
        self.splitting = Splitting(parsed)
        self.kind = specs.kind(parsed)
        self.opening, self.closing = specs.markers(parsed)

        added = parsed["added_tokens"]
        named = dict(shadowed) | specs.model_pieces(parsed)
        named |= {token["id"]: token["content"] for token in added}
        self.pieces = [named.get(id_, "") for id_ in range(max(named) + 1)]
        self.roles = dict(roles or {})
        if (unknown := specs.unknown_id(parsed)) is not None:
            self.roles["unk"] = unknown
        control = {token["id"] for token in added if token["special"]}
        control.update(self.opening, self.closing, self.roles.values())
        # A single character stays text, even where it also pads.
        self.control_ids = frozenset(
            id_ for id_ in control if len(self.pieces[id_]) != 1
        )

    def state(self) -> dict[str, Any]:
        return {
            "spec": self.spec,
            "roles": self.roles,
            "max_length": self.max_length,
            "shadowed": self._shadowed,
        }

    def segment(self, text: str, start: int = Start.TEXT) -> list[Piece]:
        try:
            return self._segmenters[start](text)
        except Exception as error:
            raise _explained(error, [text]) from None

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        texts = list(texts)
        try:
            if self._word_cache:
                return self._word_cache.encode(texts)
            return end_to_end(self._starts.plain.encode(texts))
        except Exception as error:
            raise _explained(error, texts) from None

    def join(self, ids: list[int]) -> str:
        return self._join(ids)

    @cached_property
    def splits_at_spaces(self) -> bool:
        return self.splitting.splits_at_spaces(self._added)

    @cached_property
    def splits_at_tokens(self) -> bool:
        return self.splitting.splits_at_tokens()

    @cached_property
    def splits_between_words(self) -> bool:
        changes = {step["type"] for step in specs.steps(self.parsed["normalizer"])}
        return (
            self.marks_continuation
            and changes <= {"BertNormalizer", "Lowercase", "NFD", "StripAccents"}
            and self.splits_at_tokens
            and self.splits_at_spaces
            and not self._added
        )

    @cached_property
    def drops_gaps(self) -> bool:
        return (
            self.splits_at_spaces
            and self.splitting.drops_gaps()
            and all(set(GAP).isdisjoint(token["content"]) for token in self._added)
        )

    @property
    def added_ids(self) -> Collection[int]:
        return [token["id"] for token in self._added]

    @cached_property
    def binding_characters(self) -> frozenset[str]:
        return frozenset(
            character
            for step in specs.steps(self.parsed["normalizer"])
            if step["type"] == "Replace"
            for character in step["pattern"].get("String", "")[1:]
        )

    @cached_property
    def trailing_marks(self) -> frozenset[str]:
        if self._added or not (self.splits_at_tokens and self.splits_at_spaces):
            return frozenset()
        return self.splitting.trailing_marks(self.pieces)

    @property
    def marks_continuation(self) -> bool:
        return self.kind == "wordpiece"

    def word_sides(self, character: str) -> tuple[bool, bool]:
        return self.splitting.word_sides(character)

    def common_words(self) -> Iterator[str]:
        mark = self.splitting.words("a a")[-1][:-1][-1:]
        for piece in self.pieces:
            if piece.startswith(mark):
                word = piece[len(mark) :]
                if self.kind == "byte_bpe" and not word.isascii():
                    word = as_bytes(word).decode(errors="replace").strip()
                if word.isalnum():
                    yield word

    @cached_property
    def _join(self) -> Callable[[list[int]], str]:
        return joiner(self.splitting.frame.decoder, self.pieces)

    @property
    def model(self) -> object:
        """The `tokenizers` model, which gives no control piece."""
        return self._starts.model

    @cached_property
    def _starts(self) -> Starts:
        return Starts(self.parsed, self.splitting, self._hidden_ids, self._added)

    @cached_property
    def _segmenters(self) -> list[Segment]:
        return list(map(self._starts.segmenter, Start))

    @cached_property
    def _word_cache(self) -> WordCache | None:
        cut = self.splitting.word_cutter(self._added, self.drops_gaps)
        if cut is None:
            return None
        first, later = map(self._starts.encoder, (Start.TEXT, Start.SPACED))
        if self.drops_gaps and self.marks_continuation:  # no word knows its place
            first = later
        marks = {
            mark: [id_ for id_, _, _ in self.segment(mark, Start.GLUED)]
            for mark in self.trailing_marks
        }
        return WordCache(cut, first, later, marks, self._starts.plain.encode)

    @cached_property
    def _hidden_ids(self) -> frozenset[int]:
        return frozenset(
            id_ for id_ in self.control_ids if self.pieces[id_] not in self.allowed
        )

    @cached_property
    def _added(self) -> list[specs.Spec]:
        """The added tokens that text may match."""
        listed = {token["id"]: token for token in self.parsed["added_tokens"]}
        flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
        for id_ in self.control_ids.difference(listed):
            listed[id_] = {"id": id_, "content": self.pieces[id_], **flags}
        return [token for id_, token in listed.items() if id_ not in self._hidden_ids]


def _explained(error: Exception, texts: list[str]) -> Exception:
    """`tokenizers` raises a bare Exception, or a TypeError for what is not Unicode."""
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            return TypeError(f"Text {index} is a {type(text).__name__}, not a string.")
        if not is_unicode(text):
            return ValueError(
                f"Text {index} has half a character (a lone surrogate). Remove that."
            )
    if type(error) is not Exception:
        return error
    return ValueError(
        f"This vocabulary can't encode the text ({error}). If it has no unknown "
        "piece, train it with one."
    )
