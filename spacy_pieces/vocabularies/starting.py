"""Runs a spec's tokenizer on a text as if something came before it."""

from collections.abc import Collection
from functools import cached_property

from tokenizers import models, pre_tokenizers

from . import spec as specs
from .base import ANCHOR, Piece, Start, after_prefix
from .direct import DirectSegmenter, Encode, Segment
from .segmenter import Segmenter
from .splitting import Splitting


class Starts:
    """Gives, for each `Start`, the functions that split text after it.

    hidden_ids: Pieces that text may not reach.
    added: The added tokens that text may match.
    """

    def __init__(
        self,
        spec: specs.Spec,
        splitting: Splitting,
        hidden_ids: Collection[int],
        added: list[specs.Spec],
    ) -> None:
        self._spec, self._splitting = spec, splitting
        self._hidden_ids, self._added = hidden_ids, added
        self._is_wordpiece = spec["model"]["type"] == "WordPiece"
        self.model = self._build_model(specs.text_model(spec, hidden_ids))
        frame = splitting.frame
        self.plain = Segmenter(self.model, frame.normalizer, frame.pre_tokenizer, added)
        self._direct = DirectSegmenter(spec, splitting, self.model, added)

    def segmenter(self, start: Start) -> Segment:
        prefix = self._prefix(start)
        anchored = prefix.startswith(ANCHOR)
        misleading = "" if prefix else self._splitting.misleading_at_start()

        def through_every_stage(text: str) -> list[Piece]:
            segmenter = self._anchored if anchored else self.plain
            if skipped := len(text) - len(text.lstrip(misleading)):
                pieces = segmenter.segment(text[skipped:])
                return [(id_, a + skipped, b + skipped) for id_, a, b in pieces]
            return after_prefix(segmenter.segment(prefix + text), prefix)

        return self._direct.segmenter(through_every_stage, prefix)

    def encoder(self, start: Start) -> Encode:
        """As `segmenter`, for ids alone."""
        prefix, segment = self._prefix(start), self.segmenter(start)

        def through_every_stage(text: str) -> list[int]:
            if prefix.startswith(ANCHOR):
                return [id_ for id_, _, _ in segment(text)]
            return self.plain.encode_one(prefix + text)

        return self._direct.encoder(through_every_stage, prefix)

    def _prefix(self, start: Start) -> str:
        """The least text to put first so that the tokenizer sees `start`."""
        if start == Start.TEXT:
            return ""
        if start == Start.CONTINUED and self._is_wordpiece:
            return ANCHOR
        lead = " " if start == Start.SPACED else ""
        return lead if self._splitting.same_at_start(lead) else ANCHOR + lead

    def _build_model(self, model: specs.Spec) -> object:
        if model["type"] == "Unigram":
            # Not through JSON, whose parser rounds scores and so breaks ties anew.
            return models.Unigram(
                model["vocab"], model["unk_id"], model["byte_fallback"]
            )
        return specs.build(self._spec, model=model, added_tokens=[]).model

    @cached_property
    def _anchored(self) -> Segmenter:
        """The segmenter for text after the anchor, which must join no piece."""
        frame, anchor = self._splitting.frame, self._splitting.anchor
        if self._is_wordpiece:
            # As a piece of its own, it makes WordPiece go on with `##`.
            model = specs.text_model(self._spec, self._hidden_ids)
            model["vocab"][anchor] = len(model["vocab"])
            built, splitter = self._build_model(model), frame.pre_tokenizer
        else:
            removal = pre_tokenizers.Split(anchor, "removed")
            stages = [frame.pre_tokenizer, removal]
            built = self.model
            splitter = pre_tokenizers.Sequence([stage for stage in stages if stage])
        return Segmenter(built, frame.normalizer, splitter, self._added)
