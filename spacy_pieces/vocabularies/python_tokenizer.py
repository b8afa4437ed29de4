"""A `transformers` tokenizer written in Python, such as Japanese BERT's."""

import re
import tempfile
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .locating import locate
from .textwise import Piece, TextwiseVocabulary

ROLES = ("unk", "pad", "bos", "eos", "cls", "sep", "mask")
_AFFIXES = re.compile(r"^##(?=.)|(?<=.)(@@|</w>)$|▁")


def roles_of(tokenizer: Any) -> dict[str, int]:
    ids = {role: getattr(tokenizer, f"{role}_token_id") for role in ROLES}
    return {role: id_ for role, id_ in ids.items() if id_ is not None}


def max_length_of(tokenizer: Any) -> int | None:
    # A checkpoint that names no limit gets 1e30.
    limit = tokenizer.model_max_length
    return int(limit) if limit < 2**31 else None


class PythonTokenizerVocabulary(TextwiseVocabulary):
    """Runs the tokenizer class itself, and finds its pieces in the text.

    files: What the tokenizer's `save_pretrained` wrote, by name.
    """

    stored_as = "transformers"

    def __init__(self, *, files: Mapping[str, bytes]) -> None:
        from transformers import AutoTokenizer

        self._files = dict(files)
        folder = tempfile.TemporaryDirectory()
        with folder:
            for name, data in files.items():
                Path(folder.name, Path(name).name).write_bytes(data)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(
                folder.name, trust_remote_code=False, local_files_only=True
            )
        tokenizer = self._tokenizer
        size = max(len(tokenizer), max(tokenizer.get_vocab().values()) + 1)
        self.pieces = tokenizer.convert_ids_to_tokens(list(range(size)))
        self.roles = roles_of(tokenizer)
        self.max_length = max_length_of(tokenizer)
        added = tokenizer.added_tokens_decoder
        self.control_ids = frozenset(
            [*tokenizer.all_special_ids, *(i for i in added if added[i].special)]
        )
        self.added = {
            token.content: id_
            for id_, token in added.items()
            if id_ not in self.control_ids
        }
        marked = tokenizer.build_inputs_with_special_tokens([-1])
        self.opening = tuple(marked[: marked.index(-1)])
        self.closing = tuple(marked[marked.index(-1) + 1 :])
        self.kind = self._find_kind()
        # A word stage may keep a control string whole, so cut into each.
        control = [self.pieces[id_] for id_ in self.control_ids]
        cuts = [
            f"(?<={re.escape(piece[0])})(?={re.escape(piece[1:])})"
            for piece in control
            if len(piece) > 1
        ]
        self._control_cuts = re.compile("|".join(cuts) or "(?!)")

    @classmethod
    def from_tokenizer(cls, tokenizer: Any) -> "PythonTokenizerVocabulary":
        with tempfile.TemporaryDirectory() as folder:
            tokenizer.save_pretrained(folder)
            paths = sorted(path for path in Path(folder).iterdir() if path.is_file())
            return cls(files={path.name: path.read_bytes() for path in paths})

    def state(self) -> dict[str, Any]:
        return {"files": self._files}

    @property
    def splits_at_tokens(self) -> bool:
        return self.kind == "char"

    def split(self, text: str) -> list[Piece]:
        found = list(self._spelled_pieces(text))
        if self._has_control(found):
            parts = self._control_cuts.split(text)
            found = [piece for part in parts for piece in self._spelled_pieces(part)]
        spans = locate(text, [spelling for _, spelling in found])
        unknown = self.roles.get("unk", 0)
        return [
            (unknown if id_ in self.control_ids else id_, start, end)
            for (id_, _), (start, end) in zip(found, spans, strict=True)
        ]

    def join(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, clean_up_tokenization_spaces=False))

    def _has_control(self, found: list[tuple[int, str | None]]) -> bool:
        return any(
            id_ in self.control_ids
            and (id_ != self.roles.get("unk") or spelling == self.pieces[id_])
            for id_, spelling in found
        )

    def _find_kind(self) -> str:
        if getattr(self._tokenizer, "subword_tokenizer_type", "") == "character":
            return "char"
        ordinary = [p for i, p in enumerate(self.pieces) if i not in self.control_ids]
        if sum(piece.startswith("▁") for piece in ordinary) > 1:
            return "sentencepiece"
        if any(piece.startswith("##") for piece in ordinary):
            return "wordpiece"
        return "char" if all(len(piece) == 1 for piece in ordinary) else "bpe"

    def _spelled_pieces(self, text: str) -> Iterator[tuple[int, str | None]]:
        """Each piece's id and the characters it stands for, where they are known."""
        tokenizer = self._tokenizer
        for word, pieces in self._words(text):
            if self.kind == "char" and word:
                spellings = list(unicodedata.normalize("NFKC", word))
            else:
                spellings = [word] if len(pieces) == 1 else []
            known = len(spellings) == len(pieces)
            ids = tokenizer.convert_tokens_to_ids(pieces)
            for index, (id_, piece) in enumerate(zip(ids, pieces, strict=True)):
                if piece == self.pieces[id_] and id_ == self.roles.get("unk"):
                    yield id_, spellings[index] if known else None
                else:
                    yield id_, _AFFIXES.sub("", piece)

    def _words(self, text: str) -> Iterator[tuple[Any, list[str]]]:
        """Words with their pieces; one nameless word if there is no word stage."""
        tokenizer = self._tokenizer
        if hasattr(tokenizer, "word_tokenizer") and tokenizer.do_subword_tokenize:
            for word in tokenizer.word_tokenizer.tokenize(text):
                yield word, tokenizer.subword_tokenizer.tokenize(word)
        else:
            yield None, tokenizer.tokenize(text, split_special_tokens=True)
