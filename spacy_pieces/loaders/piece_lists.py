"""Loads files with one piece a line, where a piece's id is its line number."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import read_json_object, read_lines
from ..registry import model_loaders
from ..vocabularies import Vocabulary
from ..vocabularies.chars import CharVocabulary
from ..vocabularies.converting import add_control_pieces, from_tokenizer
from ..vocabularies.roles import BRACKETED, find_roles
from .base import Loader

_FORMS = ("NFC", "NFD", "NFKC", "NFKD", None)
_SWITCHES = ("do_lower_case", "strip_accents", "tokenize_chinese_chars")


def read_pieces(path: str | Path) -> list[str]:
    """Spaces after a piece are an editor's; a line of spaces is a piece."""
    return [line.rstrip(" \t") or line[:1] for line in read_lines(path)]


def shadowed_pieces(pieces: list[str]) -> list[tuple[int, str]]:
    """The ids and strings of lines that a later line repeats."""
    ids = {piece: id_ for id_, piece in enumerate(pieces)}
    return [(id_, piece) for id_, piece in enumerate(pieces) if ids[piece] != id_]


def _read_switches(path: Path) -> dict[str, bool]:
    """What a tokenizer_config.json sets of BERT's normaliser."""
    config = read_json_object(path)
    switches = {
        name: config[name] for name in _SWITCHES if config.get(name) is not None
    }
    for name, value in switches.items():
        if not isinstance(value, bool):
            raise ValueError(
                f"'{path}' sets {name} to {value!r:.40}. Write true or false there."
            )
    return switches


def _has_accent(piece: str) -> bool:
    parts = unicodedata.normalize("NFD", piece)
    return any(unicodedata.category(part) == "Mn" for part in parts)


@model_loaders.register("spacy-pieces.WordpieceLoader.v1")
@dataclass(frozen=True, kw_only=True)
class WordpieceLoader(Loader):
    """path: A vocab.txt.
    lowercase, strip_accents: By default as a tokenizer_config.json beside the
        file says, or else on if the vocabulary has no capitals, or no accents.
    bos_piece, eos_piece, unk_piece: By default `[CLS]`, `[SEP]` and `[UNK]`.
    """

    path: str | Path
    lowercase: bool | None = None
    strip_accents: bool | None = None
    bos_piece: str | None = None
    eos_piece: str | None = None
    unk_piece: str | None = None

    def load(self) -> Vocabulary:
        from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

        pieces = read_pieces(self.path)
        ids = {piece: id_ for id_, piece in enumerate(pieces)}
        roles = find_roles(
            ids, self.path, bos=self.bos_piece, eos=self.eos_piece, unk=self.unk_piece
        )
        if "unk" not in roles:
            raise ValueError(
                f"'{self.path}' has no line `[UNK]`, so it is cut off or is not a "
                "WordPiece vocab.txt. Check the file, or set unk_piece."
            )
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token=pieces[roles["unk"]]))
        tokenizer.normalizer = normalizers.BertNormalizer(**self._normalizing(pieces))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.decoder = decoders.WordPiece()
        add_control_pieces(tokenizer, roles)
        return from_tokenizer(tokenizer, roles=roles, shadowed=shadowed_pieces(pieces))

    def _normalizing(self, pieces: list[str]) -> dict[str, Any]:
        beside = Path(self.path).expanduser().with_name("tokenizer_config.json")
        config = _read_switches(beside) if beside.exists() else {}
        words = [piece for piece in pieces if not BRACKETED.search(piece)]
        lowercase, strip_accents = self.lowercase, self.strip_accents
        if lowercase is None:
            uncased = all(word == word.lower() for word in words)
            lowercase = config.get("do_lower_case", uncased)
        if strip_accents is None and "do_lower_case" in config:
            strip_accents = config.get("strip_accents")
        elif strip_accents is None:
            strip_accents = lowercase and not any(map(_has_accent, words))
        return {
            "lowercase": lowercase,
            "strip_accents": strip_accents,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
        }


@model_loaders.register("spacy-pieces.CharEncoderLoader.v1")
@dataclass(frozen=True, kw_only=True)
class CharEncoderLoader(Loader):
    """path: One character a line. If no line is the unknown piece, it is added last.
    normalize: The Unicode form for characters that are not listed, or None.
    bos_piece, eos_piece, unk_piece: By default `[CLS]`, `[SEP]` and `[UNK]`.
    """

    path: str | Path
    normalize: str | None = "NFKC"
    bos_piece: str | None = None
    eos_piece: str | None = None
    unk_piece: str | None = None

    def load(self) -> Vocabulary:
        form: Any = self.normalize
        if form not in _FORMS:
            raise ValueError(f"normalize is {form!r}. Choose one of {_FORMS}.")
        pieces = read_pieces(self.path)
        ids = {piece: id_ for id_, piece in enumerate(pieces)}
        roles = find_roles(
            ids, self.path, bos=self.bos_piece, eos=self.eos_piece, unk=self.unk_piece
        )
        for id_, piece in enumerate(pieces):
            character = unicodedata.normalize("NFC", piece.removeprefix("##"))
            named = id_ in roles.values() or BRACKETED.fullmatch(piece)
            if min(len(character), len(piece)) > 1 and not named:
                raise ValueError(
                    f"Line {id_ + 1} of '{self.path}' ({piece[:40]!r}) is not one "
                    "character or a bracketed name such as [UNK]. List one character "
                    "a line, or use spacy-pieces.WordpieceLoader.v1 for a vocab.txt."
                )
        if "unk" not in roles:
            roles["unk"] = len(pieces)
            pieces.append("[UNK]")
        return CharVocabulary(pieces=pieces, roles=roles, normalize=form)
