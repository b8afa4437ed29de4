"""The stored form of a vocabulary: msgpack with a version, a type and a state."""

import pkgutil
import zlib
from typing import Any

import srsly

from ..versions import newer_format

FORMAT_VERSION = 1

# Named, not imported: each class brings its own library.
_CLASSES = {
    "tokenizers": "tokenizer_json:TokenizersVocabulary",
    "sentencepiece": "sentencepiece_model:SentencepieceVocabulary",
    "chars": "chars:CharVocabulary",
    "words": "words:WordVocabulary",
    "units": "units:UnitVocabulary",
    "edited": "edited:EditedVocabulary",
    "transformers": "python_tokenizer:PythonTokenizerVocabulary",
}


def dump(type_name: str, state: dict[str, Any]) -> bytes:
    packed = srsly.msgpack_dumps(state)
    record = {
        "version": FORMAT_VERSION,
        "type": type_name,
        "state": packed,
        "crc32": zlib.crc32(packed),
    }
    return bytes(srsly.msgpack_dumps(record))


def load(data: bytes) -> Any:
    damaged = ValueError(
        "The stored vocabulary is damaged or cut off. Copy or save it again."
    )
    try:
        record = _unpack(data)
        newer = record["version"] > FORMAT_VERSION
        intact = newer or zlib.crc32(record["state"]) == record["crc32"]
        class_name = None if newer else _CLASSES.get(record["type"])
    except (ValueError, LookupError, TypeError) as error:
        raise damaged from error
    if newer:
        raise newer_format("This vocabulary", record["version"])
    if not intact:
        raise damaged
    if class_name is None:
        raise ValueError(
            f"The stored vocabulary has the unknown type {record['type']!r:.40}. It is "
            "damaged, or was saved by a newer spacy-pieces: copy it again, or upgrade."
        )
    cls = pkgutil.resolve_name(f"{__package__}.{class_name}")
    return cls(**_unpack(record["state"]))


def _unpack(data: bytes) -> Any:
    # `srsly.msgpack_loads` leaves Python's garbage collector off when it fails.
    return srsly.msgpack.loads(data, raw=False)
