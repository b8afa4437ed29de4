"""Runs a Python tokenizer, and says which characters each of its pieces spells."""

import codecs
import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any

from .locating import SAME_CHARACTER
from .memo import Memo

#: A piece's id, and its characters where they are known.
Spelled = tuple[int, str | None]

BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")
_AFFIXES = {
    "wordpiece": re.compile(r"^##(?=.)"),
    "sentencepiece": re.compile("▁"),
    "bpe": re.compile(r"(?<=.)(@@|</w>)$"),
}


class Speller:
    """Calls the tokenizer on whole texts. No control piece comes out."""

    def __init__(self, tokenizer: Any, kind: str, control_ids: Collection[int]) -> None:
        self._tokenizer = tokenizer
        self._kind = kind
        self._affixes = _AFFIXES.get(kind)
        self._unknown_id = tokenizer.unk_token_id
        self._unknown = tokenizer.unk_token
        self._hidden_ids = frozenset(control_ids) - {self._unknown_id}
        self._describe = Memo(self._describe_piece).__getitem__
        self._in_bytes = self._tokenize("é") == ["\xc3", "\xa9"]

    def spell(self, text: str) -> list[Spelled]:
        spelled = self._spell_pieces(self._tokenize(text))
        if hasattr(self._tokenizer, "basic_tokenizer"):
            self._respell_unknown(text, spelled)
        return spelled

    def _respell_unknown(self, text: str, spelled: list[Spelled]) -> None:
        """Name the words that WordPiece did not know: no space need part two."""
        places = [i for i, (_, spelling) in enumerate(spelled) if spelling is None]
        words = self._tokenizer.basic_tokenizer.tokenize(text) if places else []
        split = self._tokenizer.wordpiece_tokenizer.tokenize
        unknown = [word for word in words if self._unknown in split(word)]
        if len(unknown) == len(places):
            for place, word in zip(places, unknown, strict=True):
                spelled[place] = self._unknown_id, word

    def _tokenize(self, text: str) -> list[str]:
        return list(self._tokenizer.tokenize(text, split_special_tokens=True))

    def _describe_piece(self, piece: str) -> Spelled:
        id_ = self._tokenizer.convert_tokens_to_ids(piece)
        if piece == self._unknown:
            return id_, None
        return id_, self._affixes.sub("", piece) if self._affixes else piece

    def _spell_pieces(self, pieces: list[str]) -> list[Spelled]:
        spelled: list[Spelled] = list(map(self._describe, pieces))
        if self._in_bytes or self._kind == "sentencepiece":
            self._respell_bytes(pieces, spelled)
        if self._hidden_ids.isdisjoint(id_ for id_, _ in spelled):
            return spelled
        return list(chain.from_iterable(map(self._without_control, spelled)))

    def _respell_bytes(self, pieces: list[str], spelled: list[Spelled]) -> None:
        """A character's first byte spells all of it."""
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        first = None
        for index, piece in enumerate(pieces):
            if self._in_bytes:
                byte = ord(piece)
            elif piece[0] == "<" and (match := BYTE_PIECE.fullmatch(piece)):
                byte = int(match[1], 16)
            else:
                continue
            first = index if first is None else first
            spelled[index] = spelled[index][0], SAME_CHARACTER
            if character := decode(bytes([byte])):
                spelled[first] = spelled[first][0], character
                first = None

    def _without_control(self, piece: Spelled) -> Iterator[Spelled]:
        id_, spelling = piece
        if id_ not in self._hidden_ids:
            yield piece
        elif spelling and len(spelling) > 1:
            yield from self.spell(spelling[0]) + self.spell(spelling[1:])
        elif self._unknown_id is not None:
            yield self._unknown_id, spelling


class TwoStageSpeller(Speller):
    """For `BertJapaneseTokenizer`: it splits each distinct word only once, and
    knows which characters an unknown piece stands for.
    """

    def __init__(self, tokenizer: Any, kind: str, control_ids: Collection[int]) -> None:
        super().__init__(tokenizer, kind, control_ids)
        self._spell_word = Memo(self._split_word).__getitem__
        self._whole_words = self._find_whole_words(control_ids)

    def spell(self, text: str) -> list[Spelled]:
        return list(chain.from_iterable(map(self._spell_word, self._words(text))))

    def _words(self, text: str) -> list[str]:
        if self._tokenizer.do_word_tokenize:
            return list(self._tokenizer.word_tokenizer.tokenize(text))
        return text.split() if self._kind == "wordpiece" else [text]

    def _find_whole_words(self, control_ids: Collection[int]) -> dict[str, int]:
        """WordPiece takes the longest match, so these words are one piece each."""
        if self._kind != "wordpiece":
            return {}
        wordpiece = self._tokenizer.subword_tokenizer
        return {
            piece: id_
            for piece, id_ in wordpiece.vocab.items()
            if len(piece) <= wordpiece.max_input_chars_per_word
            and piece.isalnum()
            and id_ not in control_ids
        }

    def _split_word(self, word: str) -> list[Spelled]:
        if word in self._whole_words:
            return [(self._whole_words[word], word)]
        if self._kind == "wordpiece" and word.split() != [word]:
            return list(chain.from_iterable(map(self._spell_word, word.split())))
        if word == self._unknown:
            return self._split_word(word[0]) + self._split_word(word[1:])
        pieces = self._tokenizer.subword_tokenizer.tokenize(word)
        if self._unknown in pieces:
            if self._kind == "wordpiece":
                return [(self._unknown_id, word)]
            if self._kind == "char":
                pieces = list(unicodedata.normalize("NFKC", word))
        return self._spell_pieces(pieces)
