"""The markers and type ids that a vocabulary gives a pair of texts."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from .base import Vocabulary

_FIRST, _SECOND = -1, -2


class Template(NamedTuple):
    """A row is five parts: opening, first text, middle, second text, closing."""

    opening: tuple[int, ...]
    middle: tuple[int, ...]
    closing: tuple[int, ...]
    marker_types: tuple[int, ...]  # for the three kinds of marker, end to end
    text_types: tuple[int, int]


def single_template(opening: tuple[int, ...], closing: tuple[int, ...]) -> Template:
    return Template(opening, (), closing, (0,) * len(opening + closing), (0, 0))


@lru_cache(maxsize=1)
def pair_template(vocabulary: Vocabulary) -> Template:
    """The checkpoint's own, or else BERT's: the closing markers after each text."""
    inner: Any = vocabulary.unwrapped
    if inner.stored_as == "tokenizers":
        return _from_spec(inner.parsed)
    if inner.stored_as == "transformers":
        texts = [_FIRST], [_SECOND]
        return _from_example(
            inner.tokenizer.build_inputs_with_special_tokens(*texts),
            inner.tokenizer.create_token_type_ids_from_sequences(*texts),
        )
    first = [*vocabulary.opening, _FIRST, *vocabulary.closing]
    second = [_SECOND, *vocabulary.closing]
    return _from_example(first + second, [0] * len(first) + [1] * len(second))


def _from_spec(spec: dict[str, Any]) -> Template:
    from .spec import build_frame

    frame = build_frame({**spec, "normalizer": None, "pre_tokenizer": None})
    encoding = frame.encode("a", "a")
    texts = iter((_FIRST, _SECOND))
    marked = zip(encoding.ids, encoding.special_tokens_mask, strict=True)
    ids = [id_ if is_marker else next(texts) for id_, is_marker in marked]
    return _from_example(ids, encoding.type_ids)


def _from_example(ids: Sequence[int], types: Sequence[int]) -> Template:
    first, second = ids.index(_FIRST), ids.index(_SECOND)
    return Template(
        tuple(ids[:first]),
        tuple(ids[first + 1 : second]),
        tuple(ids[second + 1 :]),
        tuple(type_ for id_, type_ in zip(ids, types, strict=True) if id_ >= 0),
        (types[first], types[second]),
    )
