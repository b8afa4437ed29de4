"""A `transformers` tokenizer written in Python, such as Japanese BERT's."""

import logging
import re
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..extras import require
from ..ragged import Ints
from .base import Piece, end_to_end
from .locating import locate
from .recutting import Recutter
from .spelling import Speller, TwoStageSpeller
from .stitching import WINDOW, split_in_windows
from .textwise import TextwiseVocabulary

ROLES = ("unk", "pad", "bos", "eos", "cls", "sep", "mask")
_JAPANESE_MODULES = ("fugashi", "ipadic", "unidic_lite", "sudachipy")
# MeCab takes quadratic time over a run of like characters, and crashes on a very
# long text, so it reads windows.
# Python's normaliser is as slow over a run of combining marks, which this finds.
_LONG_RUN = re.compile(r"(?<![^\w\s])(?<![ﾞﾟ])(?:[^\w\s]|[ﾞﾟ]){4096}")


def open_tokenizer(source: str, **options: Any) -> Any:
    """`AutoTokenizer.from_pretrained`, with no remote code."""
    # Its notice that torch is missing would mislead: a tokenizer needs none.
    logger = logging.getLogger("transformers")
    logger.addFilter(_is_not_about_torch)
    try:
        from transformers import AutoTokenizer
    finally:
        logger.removeFilter(_is_not_about_torch)

    try:
        return AutoTokenizer.from_pretrained(source, trust_remote_code=False, **options)
    except ImportError as error:
        # `transformers` raises its own error in place of the import's.
        missing = getattr(error.__context__, "name", None)
        if missing in _JAPANESE_MODULES:
            require(missing, extra="ja", needed_by="This checkpoint's tokenizer")
        raise


def _is_not_about_torch(record: logging.LogRecord) -> bool:
    return "PyTorch was not found" not in record.getMessage()


def roles_of(tokenizer: Any) -> dict[str, int]:
    ids = {role: getattr(tokenizer, f"{role}_token_id") for role in ROLES}
    return {role: id_ for role, id_ in ids.items() if id_ is not None}


def max_length_of(tokenizer: Any) -> int | None:
    # A checkpoint that names no limit gets 1e30.
    limit = tokenizer.model_max_length
    return int(limit) if limit < 2**31 else None


class PythonTokenizerVocabulary(TextwiseVocabulary):
    """Runs the tokenizer class itself, and finds its pieces in the text.

    files: The tokenizer's settings and vocabulary files, by name.
    """

    stored_as = "transformers"

    def __init__(self, *, files: Mapping[str, bytes]) -> None:
        self._files = dict(files)
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, Path(name).name).write_bytes(data)
            self.tokenizer = tokenizer = open_tokenizer(folder, local_files_only=True)
        self.pieces = self._list_pieces()
        self.roles = roles_of(tokenizer)
        self.max_length = max_length_of(tokenizer)
        added = tokenizer.added_tokens_decoder
        self.control_ids = frozenset(
            [*tokenizer.all_special_ids, *(i for i in added if added[i].special)]
        )
        # ESM matches its whole vocabulary as if it were added.
        matched = [*map(str, added.values()), *getattr(tokenizer, "all_tokens", ())]
        ids = zip(matched, tokenizer.convert_tokens_to_ids(matched), strict=True)
        self.added = {piece: id_ for piece, id_ in ids if id_ not in self.control_ids}
        marked = tokenizer.build_inputs_with_special_tokens([-1])
        self.opening = tuple(marked[: marked.index(-1)])
        self.closing = tuple(marked[marked.index(-1) + 1 :])
        self.kind = self._find_kind()
        speller = (
            TwoStageSpeller if hasattr(tokenizer, "subword_tokenizer") else Speller
        )
        self._spell = speller(tokenizer, self.kind, self.control_ids).spell
        self.has_analyser = (
            hasattr(tokenizer, "word_tokenizer")
            and tokenizer.word_tokenizer_type != "basic"
        )

    @classmethod
    def from_tokenizer(
        cls, tokenizer: Any, revision: str
    ) -> "PythonTokenizerVocabulary":
        from transformers.utils import cached_file

        with tempfile.TemporaryDirectory() as folder:
            tokenizer.save_pretrained(folder)
            paths = sorted(path for path in Path(folder).iterdir() if path.is_file())
            files = {path.name: path.read_bytes() for path in paths}
        # Some classes save a vocabulary that reads back with other ids.
        for name in tokenizer.vocab_files_names.values():
            if name in files and name != "tokenizer_config.json":
                original = cached_file(tokenizer.name_or_path, name, revision=revision)
                files[name] = Path(original).read_bytes()
        return cls(files=files)

    def state(self) -> dict[str, Any]:
        return {"files": self._files}

    @property
    def splits_at_tokens(self) -> bool:
        return self.kind == "char"

    def split(self, text: str) -> list[Piece]:
        if len(text) <= WINDOW or not self._needs_windows(text):
            return self._split_at(text, 0)
        return split_in_windows(self._split_at, text)

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        if self.added_ids or max(map(len, texts), default=0) > WINDOW:
            return super().encode(texts)
        return end_to_end([id_ for id_, _ in self._spell(text)] for text in texts)

    def recut(self, text: str, pieces: list[Piece], cuts: list[int]) -> list[Piece]:
        if self.kind != "wordpiece":
            return pieces
        return self._recutter.recut(text, pieces, cuts, self.added_ids)

    def join(self, ids: list[int]) -> str:
        return str(self.tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    @cached_property
    def _recutter(self) -> Recutter:
        return Recutter(self.pieces, self.control_ids, self.roles["unk"], self._spell)

    def _needs_windows(self, text: str) -> bool:
        normalizes = hasattr(self.tokenizer, "subword_tokenizer")
        return self.has_analyser or (normalizes and bool(_LONG_RUN.search(text)))

    def _split_at(self, text: str, offset: int) -> list[Piece]:
        spelled = self._spell(text)
        spans = locate(text, [spelling for _, spelling in spelled])
        return [
            (id_, start + offset, end + offset)
            for (id_, _), (start, end) in zip(spelled, spans, strict=True)
        ]

    def _list_pieces(self) -> list[str]:
        tokenizer = self.tokenizer
        size = max(len(tokenizer), max(tokenizer.get_vocab().values()) + 1)
        pieces: list[str] = tokenizer.convert_ids_to_tokens(list(range(size)))
        listed = getattr(tokenizer, "ids_to_tokens", {})
        if max(listed, default=-1) >= len(listed):  # it forgot a repeated line
            lines = [line.decode() for line in self._files["vocab.txt"].splitlines()]
            pieces[: len(lines)] = lines
        return pieces

    def _find_kind(self) -> str:
        subwords = getattr(self.tokenizer, "subword_tokenizer_type", None)
        if subwords and not self.tokenizer.do_subword_tokenize:
            return "word"
        if subwords:
            return "char" if subwords == "character" else str(subwords)
        ordinary = [p for i, p in enumerate(self.pieces) if i not in self.control_ids]
        if sum(piece.startswith("▁") for piece in ordinary) > 1:
            return "sentencepiece"
        if hasattr(self.tokenizer, "wordpiece_tokenizer"):
            return "wordpiece"
        single = all(len(piece) == 1 or piece[:1] in "<[" for piece in ordinary)
        return "char" if single else "bpe"
