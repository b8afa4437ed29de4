"""The stored form of a transformer: its config, its weights and its mix of layers."""

import zlib
from typing import Any

import srsly

from ..files import reading
from ..versions import newer_format

FORMAT_VERSION = 1
_NAME, _KIND = "The saved transformer", "one of ours"


def pack_record(fields: dict[str, Any]) -> bytes:
    """fields: `config`, `weights`, `layers` and `mix`, or none before it is loaded."""
    checksum = {"crc32": _checksum(fields)} if fields else {}
    return bytes(srsly.msgpack_dumps({"version": FORMAT_VERSION, **fields, **checksum}))


def unpack_record(data: bytes) -> dict[str, Any]:
    with reading(_NAME, _KIND):
        record: Any = srsly.msgpack_loads(data)
        version = int(record.pop("version"))
    if version > FORMAT_VERSION:
        raise newer_format("This transformer", version)
    with reading(_NAME, _KIND):
        # The checksum is optional in version 1.
        if record and record.get("crc32", found := _checksum(record)) != found:
            raise ValueError("its checksum does not match")
    return dict(record)


def _checksum(fields: dict[str, Any]) -> int:
    small = srsly.msgpack_dumps([fields["config"], fields["layers"], fields["mix"]])
    return zlib.crc32(fields["weights"], zlib.crc32(small))
