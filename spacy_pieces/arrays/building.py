"""`to_arrays`: its settings, and the arrays that it returns."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..extras import require
from ..settings import check_choice, check_count
from ..vocabularies import Vocabulary
from ..vocabularies.pairs import Template, pair_template, single_template
from .cutting import NOTHING, Row, cut
from .inputs import AnyEncoder, Pieces, as_list, encode, find_id, find_vocabulary
from .layout import Layout

_SIDES = ("right", "left")


def to_arrays(
    encoder: AnyEncoder,
    texts: Iterable[Any],
    pairs: Iterable[Any] | None = None,
    *,
    width: int | None = None,
    max_width: int | None = None,
    multiple_of: int = 1,
    pad_side: str = "right",
    truncate_side: str = "right",
    truncate: str = "longest",
    pad: str | int | None = None,
    markers: bool = True,
    start: str | int | None = None,
    end: str | int | None = None,
    overflow: bool = False,
    stride: int = 0,
    tensors: str = "numpy",
) -> dict[str, Any]:
    """Encode strings or Docs as arrays of shape (n_rows, width).

    Returns `ids` and `mask`; `alignment` for Docs (each piece's token, or -1);
    `type_ids` for pairs; and with `overflow`, `sources` (each row's text).

    pairs: A second text for each of `texts`.
    width: Truncate and pad to this. By default rows are as wide as the longest.
    max_width: Truncate to this, but pad only to the longest row.
    multiple_of: Round the width up to a multiple of this.
    truncate: Which text of a pair is cut: `longest`, `first` or `second`.
    pad: The piece or id that pads. By default the vocabulary's own.
    markers: Whether rows get the vocabulary's own markers.
    start, end: A piece or id to open, or close, rows with instead.
    overflow: Whether what is cut off goes into further rows.
    stride: The pieces that such a row repeats from the one before.
    tensors: `numpy` (int32) or `torch` (int64).
    """
    check_choice("pad_side", pad_side, _SIDES)
    check_choice("truncate_side", truncate_side, _SIDES)
    check_choice("truncate", truncate, ("longest", "first", "second"))
    check_choice("tensors", tensors, ("numpy", "torch"))
    limit = _width_limit(width, max_width, multiple_of, overflow, stride)
    vocabulary = find_vocabulary(encoder)
    pad_id = _pad_id(vocabulary, pad)
    paired = pairs is not None
    template = _template(vocabulary, paired, markers, start, end)

    pieces, whole = _encode_pairs(encoder, texts, pairs)
    rows: Iterable[Row] = whole
    if limit is not None:
        room, longer = _room(limit, template), truncate if paired else "longest"
        rows = cut(whole, room, longer, truncate_side, stride if overflow else None)
    layout = Layout(rows, template, width, multiple_of, pad_side)

    marker_ids = template.opening + template.middle + template.closing
    arrays = {
        "ids": layout.fill(pieces.ids.astype(np.int32, copy=False), marker_ids, pad_id),
        "mask": layout.mask(),
    }
    if pieces.tokens is not None:
        arrays["alignment"] = layout.fill(pieces.tokens, -1, -1)
    if paired:
        types = np.full(len(pieces.ids), template.text_types[0], dtype=np.int32)
        types[whole[0][2][0] if whole else 0 :] = template.text_types[1]
        arrays["type_ids"] = layout.fill(types, template.marker_types, 0)
    if overflow:
        arrays["sources"] = np.array([row[0] for row in layout.rows], np.int32)
    for name, feature in pieces.features.items():
        arrays[name] = layout.fill(feature.values, feature.marker, 0)
    return _to_torch(arrays) if tensors == "torch" else arrays


def _width_limit(
    width: int | None,
    max_width: int | None,
    multiple_of: int,
    overflow: bool,
    stride: int,
) -> int | None:
    check_count("multiple_of", multiple_of)
    check_count("stride", stride, least=0)
    if width is not None and max_width is not None:
        raise ValueError("Give width (fixed) or max_width (an upper bound), not both.")
    if stride and not overflow:
        raise ValueError("stride applies to overflow rows. Set overflow=True.")
    name, limit = ("max_width", max_width) if width is None else ("width", width)
    if limit is None:
        if overflow:
            raise ValueError("overflow needs a width or a max_width to flow over.")
        return None
    check_count(name, limit)
    if limit % multiple_of:
        raise ValueError(
            f"{name} is {limit}, and rounding up to a multiple of {multiple_of} would "
            f"pass it. Make {name} a multiple of {multiple_of}."
        )
    return limit


def _room(limit: int, template: Template) -> int:
    if limit < len(template.marker_types):
        raise ValueError(
            f"A width of {limit} has no room for the {len(template.marker_types)} "
            "markers. Raise it, or set markers=False."
        )
    return limit - len(template.marker_types)


def _pad_id(vocabulary: Vocabulary, pad: str | int | None) -> int:
    if pad is not None:
        return find_id(vocabulary, pad, "pad")
    if "pad" not in vocabulary.roles:
        example = vocabulary.pieces[min(vocabulary.control_ids, default=0)]
        raise ValueError(
            f"This vocabulary has no pad piece. Choose one, such as pad={example!r}: "
            "the mask says what is padding."
        )
    return vocabulary.roles["pad"]


def _template(
    vocabulary: Vocabulary,
    paired: bool,
    markers: bool,
    start: str | int | None,
    end: str | int | None,
) -> Template:
    if paired:
        own = pair_template(vocabulary)
    else:
        own = single_template(vocabulary.opening, vocabulary.closing)
    if not markers:
        own = Template((), (), (), (), own.text_types)
    opening, middle, closing, types, text_types = own
    if start is not None:
        types = (text_types[0], *types[len(opening) :])
        opening = (find_id(vocabulary, start, "start"),)
    if end is not None:
        types = (*types[: len(opening + middle)], text_types[1])
        closing = (find_id(vocabulary, end, "end"),)
    return Template(opening, middle, closing, types, text_types)


def _encode_pairs(
    encoder: AnyEncoder, texts: Iterable[Any], pairs: Iterable[Any] | None
) -> tuple[Pieces, list[Row]]:
    """The pieces, and a whole row for each text or pair."""
    firsts = as_list(texts)
    seconds = [] if pairs is None else as_list(pairs)
    if pairs is not None and len(seconds) != len(firsts):
        raise ValueError(
            f"There are {len(firsts):,} texts but {len(seconds):,} in pairs. "
            "Give one second text for each."
        )
    pieces = encode(encoder, firsts + seconds)
    others = pieces.stretches[len(firsts) :] or repeat(NOTHING)
    return pieces, list(zip(range(len(firsts)), pieces.stretches, others, strict=False))


def _to_torch(arrays: dict[str, NDArray[Any]]) -> dict[str, Any]:
    torch = require("torch", extra="transformer", needed_by='tensors="torch"')
    return {
        name: torch.from_numpy(a.astype(np.int64) if a.dtype.kind == "i" else a)
        for name, a in arrays.items()
    }
