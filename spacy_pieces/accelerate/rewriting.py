"""Rewrites a pipeline's config so that its transformers run on our layers."""

import io
import json
from configparser import RawConfigParser
from typing import Any

from thinc.api import Config

from ..layers.pooling import POOLINGS

Block = dict[str, Any]

ACCELERATED = "spacy-pieces.AcceleratedTransformer.v1"
SPACY_TRANSFORMERS = tuple(
    f"spacy-transformers.{name}.v{version}"
    for name in ("TransformerModel", "Tok2VecTransformer")
    for version in (1, 2, 3)
)
_CURATED = "spacy-curated-transformers."
_WINDOWS = "spacy-pieces.Windows.v1"
_ARCHITECTURE = "@architectures"
_POOLING_METHODS = {f"reduce_{method}.v1": method for method in POOLINGS}


def rewrite_config(text: str, precision: str) -> str:
    """The new config's text.

    Settings that don't change stay as they were written: spaCy's own writer would
    double every `$` in them.
    """
    try:
        # In two steps, as `spacy.load` does: one step refuses a lone `$`.
        config = Config().from_str(text, interpolate=False).interpolate()
    except ValueError as error:
        raise ValueError(f"The pipeline's config.cfg can't be read. {error}") from None
    components = config.get("components", {})
    found: list[str] = []
    rewritten = _rewrite(components, "components", precision, found)
    if not found:
        raise ValueError(
            "The pipeline has no transformer from spacy-curated-transformers or "
            "spacy-transformers, so there is nothing to convert. "
            "(spacy-pieces.Transformer.v1 needs no converting: set its `precision`.)"
        )
    parser = RawConfigParser()
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    parser.read_string(text)
    _write_changes(parser, "components", components, rewritten)
    output = io.StringIO()
    parser.write(output)
    return output.getvalue()


def _rewrite(block: Block, path: str, precision: str, found: list[str]) -> Block:
    block = {
        key: _rewrite(value, f"{path}.{key}", precision, found)
        if isinstance(value, dict)
        else value
        for key, value in block.items()
    }
    architecture = block.get(_ARCHITECTURE, "")
    if architecture in (*SPACY_TRANSFORMERS, ACCELERATED):
        found.append(path)
        return accelerated_block(block, precision)
    if architecture.startswith(_CURATED) and "with_spans" in block:
        found.append(path)
        return {**block, "with_spans": _windows_block(block, path, precision)}
    if architecture.startswith(_CURATED) and "pooling" in block:
        return {**block, "pooling": _pooling_block(block["pooling"])}
    return block


def accelerated_block(block: Block, precision: str) -> Block:
    """A spacy-transformers architecture's settings, under our name."""
    return {
        **block,
        _ARCHITECTURE: ACCELERATED,
        "architecture": block.get("architecture", block[_ARCHITECTURE]),
        "precision": precision,
    }


def _windows_block(transformer: Block, path: str, precision: str) -> Block:
    if transformer.get("torchscript"):
        raise ValueError(
            f"[{path}] is compiled to TorchScript, which hides its layers. Convert "
            "the pipeline that it was compiled from."
        )
    spans = transformer["with_spans"]
    if spans.get(_ARCHITECTURE) not in (f"{_CURATED}WithStridedSpans.v1", _WINDOWS):
        raise ValueError(
            f"[{path}.with_spans] is {spans.get(_ARCHITECTURE)}, and its windows "
            f"can't be reproduced. Only {_CURATED}WithStridedSpans.v1 can be converted."
        )
    window, stride = spans.get("window", 128), spans.get("stride", 96)
    if spans[_ARCHITECTURE] != _WINDOWS and window > 2 * stride:
        raise ValueError(
            f"[{path}.with_spans] has window {window} and stride {stride}, so some "
            "pieces are in three windows. curated weighs those unevenly, and the "
            "converted pipeline would not give the same vectors."
        )
    return {**spans, _ARCHITECTURE: _WINDOWS, "precision": precision}


def _pooling_block(pooling: Block) -> Block:
    """The same pooling, made safe for text that has only whitespace."""
    method = _POOLING_METHODS.get(pooling.get("@layers", ""))
    if method is None:
        return pooling
    return {_ARCHITECTURE: "spacy-pieces.Pooling.v1", "method": method}


def _write_changes(parser: RawConfigParser, path: str, old: Block, new: Block) -> None:
    for key in old.keys() - new.keys():
        parser.remove_option(path, key)
    for key, value in new.items():
        if key in old and old[key] == value:
            continue
        child = f"{path}.{key}"
        if any(f"{section}.".startswith(f"{child}.") for section in parser):
            _write_changes(parser, child, old[key], value)
        else:
            parser.set(path, key, json.dumps(value))
