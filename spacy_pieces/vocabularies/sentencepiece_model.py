"""A native SentencePiece model, with its own ids."""

from collections.abc import Iterator, Sequence
from typing import Any

from sentencepiece import SentencePieceProcessor

from ..ragged import Ints
from .base import Piece, end_to_end
from .textwise import TextwiseVocabulary


class SentencepieceVocabulary(TextwiseVocabulary):
    """model: The contents of a `.model` file.
    add_bos, add_eos: Whether texts get these markers, where the model has them.
    """

    stored_as = "sentencepiece"
    kind = "sentencepiece"

    def __init__(
        self, *, model: bytes, add_bos: bool = True, add_eos: bool = True
    ) -> None:
        self._state = {"model": model, "add_bos": add_bos, "add_eos": add_eos}
        self.processor = processor = SentencePieceProcessor(model_proto=model)
        ids = list(range(processor.get_piece_size()))
        self.pieces = processor.id_to_piece(ids)
        roles = {
            "unk": processor.unk_id(),
            "pad": processor.pad_id(),
            "bos": processor.bos_id(),
            "eos": processor.eos_id(),
        }
        self.roles = {role: id_ for role, id_ in roles.items() if id_ >= 0}
        self.opening = (roles["bos"],) if add_bos and "bos" in self.roles else ()
        self.closing = (roles["eos"],) if add_eos and "eos" in self.roles else ()
        self.control_ids = frozenset([roles["unk"], *filter(processor.is_control, ids)])

    def state(self) -> dict[str, Any]:
        return self._state

    @property
    def splits_at_tokens(self) -> bool:
        # Not so for a model that marks the ends of words.
        last = self.processor.encode("a", out_type=str)[-1]
        return not last.endswith("▁")

    def split(self, text: str) -> list[Piece]:
        found = self.processor.encode(text, out_type="offset_mapping")
        pairs = zip(found["ids"], found["offsets"], strict=True)
        return [(id_, start, end) for id_, (start, end) in pairs]

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        if self.allowed:
            return super().encode(texts)
        return end_to_end(map(self.processor.encode, texts))

    def join(self, ids: list[int]) -> str:
        return str(self.processor.decode(ids))

    def common_words(self) -> Iterator[str]:
        return (p[1:] for p in self.pieces if p.startswith("▁") and p[1:].isalnum())
