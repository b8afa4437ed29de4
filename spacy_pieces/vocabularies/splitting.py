"""Where a spec's normaliser and pre-tokenizer let a text be cut."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from operator import methodcaller

from .base import ANCHOR, GAP
from .spec import Spec, build_frame, model_pieces, steps

_SAMPLES = ("ab", "12", ",", "中")
_SPACE_AFTER_INK = re.compile(r" (?<=\S )")
# BERT makes a word of each Chinese character, and of each of these marks.
_ALONE = "中、。，「」（）"
_HAN_OR_WORD = re.compile(f"[\u4e00-\u9fff{_ALONE}]|[^ \u4e00-\u9fff{_ALONE}]+")
_MARKS = frozenset(',.:;!?)"')
_JOINED_MARK = re.compile('[,.:;!?)"](?<=[A-Za-z0-9].)')


class Splitting:
    """Answers questions about a tokenizer by trying its first stages on samples."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self.frame = build_frame(spec)
        #: The anchor as the model would see it, with any mark for a word's start.
        self.anchor = "".join(self.words(ANCHOR))

    def normalize(self, text: str) -> str:
        normalizer = self.frame.normalizer
        return str(normalizer.normalize_str(text)) if normalizer else text

    def words(self, text: str) -> list[str]:
        """The stretches of `text` that the model gets, one by one."""
        text = self.normalize(text)
        if not self.frame.pre_tokenizer:
            return [text]
        return [word for word, _ in self.frame.pre_tokenizer.pre_tokenize_str(text)]

    def _after_anchor(self, text: str) -> str:
        return "".join(self.words(ANCHOR + text)).removeprefix(self.anchor)

    def same_at_start(self, lead: str) -> bool:
        """Whether text after `lead` reads the same with or without text before it."""
        return all(
            "".join(self.words(lead + text)) == self._after_anchor(lead + text)
            for text in (*_SAMPLES, "\nab")
        )

    def word_sides(self, character: str) -> tuple[bool, bool]:
        """Whether a word may go on into `character`, and on from it."""
        before, after = self.words("a" + character), self.words(character + "a")
        return before[:1] != ["a"] or len(before) == 1, after[-1:] != ["a"]

    def misleading_at_start(self) -> str:
        """Where SentencePiece's normaliser deletes a text's first character,
        `tokenizers` gives every later piece the offsets of the characters before.
        """
        if all(s["type"] != "Precompiled" for s in steps(self._spec["normalizer"])):
            return ""
        kept = self.normalize("aa")
        return "".join(
            c for c in map(chr, range(0xA0)) if self.normalize(f"a{c}a") == kept
        )

    def drops_gaps(self) -> bool:
        sides = list(product(("", "ab"), repeat=2))
        return self.same_at_start(" ") and all(
            self.words(left + gap + right) == self.words(f"{left} {right}".strip())
            for (left, right), gap in product(sides, [*GAP, GAP * 2])
        )

    def splits_at_tokens(self) -> bool:
        model = self._spec["model"]
        pairs = list(product(_SAMPLES, repeat=2))
        if model["type"] == "WordPiece":
            return all(
                (self.words(left + right) == self.words(left) + self.words(right))
                != (self.word_sides(left[-1])[1] and self.word_sides(right[0])[0])
                for left, right in pairs
            )
        if model.get("end_of_word_suffix") or model.get("continuing_subword_prefix"):
            return False
        return all(
            self._after_anchor(left + gap + right)
            == self._after_anchor(left) + self._after_anchor(gap + right)
            for (left, right), gap in product(pairs, ("", " "))
        )

    def trailing_marks(self, pieces: Sequence[str]) -> frozenset[str]:
        """Those that the pre-tokenizer cuts off, or that no piece could join."""
        model = self._spec["model"]
        by_parts = model["type"] == "Unigram" or model.get("ignore_merges") is False
        joined = {*_JOINED_MARK.findall("\n".join(pieces))} if by_parts else _MARKS
        return frozenset(
            mark
            for mark in _MARKS
            if self.normalize(f"a{mark} 1{mark}").count(mark) == 2
            and self._after_anchor(mark) == mark
            and (self._cuts_off(mark) or (mark not in joined and mark in pieces))
        )

    def _cuts_off(self, mark: str) -> bool:
        texts = "ab", "AB", "1", "1234"
        return all(self.words(t + mark) == [*self.words(t), mark] for t in texts)

    def splits_at_spaces(self, added: list[Spec]) -> bool:
        matched = [token["content"] for token in added] + [
            next(iter(step["pattern"].values()))
            for step in steps(self._spec["normalizer"])
            if step["type"] == "Replace" and step["content"] != "▁"
        ]
        if any(token["rstrip"] or token["content"] == " " for token in added) or any(
            " " in text and text.strip(" ") not in ("", "{2,}") for text in matched
        ):
            return False
        if all(
            self.words(f"{left} {right}") == self.words(left) + self.words(" " + right)
            for left, right in product(_SAMPLES, repeat=2)
        ):
            return True
        # BPE over unsplit text: no merge reaches across a space if no piece does.
        model = self._spec["model"]
        return (
            model["type"] == "BPE"
            and model["byte_fallback"]
            and not model["ignore_merges"]
            and self._after_anchor(" a") == "▁a"
            and all(
                "▁" not in piece.lstrip("▁")
                for piece in model_pieces(self._spec).values()
            )
        )

    def word_cutter(
        self, added: list[Spec], drops_gaps: bool
    ) -> Callable[[str], list[str]] | None:
        """Cuts any text into words that can be segmented alone, if that is sure."""
        if not self.splits_at_spaces(added) or (added and not self.same_at_start(" ")):
            return None
        if not drops_gaps:
            # A normaliser that makes or deletes characters may leave a run of spaces.
            harmless = all(map(_keeps_spaces, steps(self._spec["normalizer"])))
            return _SPACE_AFTER_INK.split if harmless else None
        is_wordpiece = self._spec["model"]["type"] == "WordPiece"
        if not is_wordpiece or added or not all(map(self._is_a_word, _ALONE)):
            return methodcaller("split", " ")
        return _cut_around_han

    def _is_a_word(self, character: str) -> bool:
        return self.words(f"a{character}a") == ["a", character, "a"]


def _keeps_spaces(step: Spec) -> bool:
    if step["type"] == "Replace":
        return bool(step["pattern"] == {"String": " "} and step["content"] == "▁")
    return step["type"] in ("NFC", "NFD", "Lowercase", "Prepend")


def _cut_around_han(text: str) -> list[str]:
    return text.split(" ") if text.isascii() else _HAN_OR_WORD.findall(text)
