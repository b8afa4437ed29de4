"""Limits on users' files. docs/limits.md lists them, with the package's others."""

MAX_FILE_BYTES = 512 * 2**20
MAX_RECORD_CHARACTERS = 10_000_000
# The longest text, with its ids and alignment, as `encode` writes it to JSONL.
MAX_ENCODED_CHARACTERS = 100 * MAX_RECORD_CHARACTERS
MAX_ID = 10_000_000
# Each costs as much as a piece, though the file spends nothing on it.
MAX_UNUSED_IDS = 250_000
# `tokenizers` overflows its stack on a Unigram piece that is far longer.
MAX_UNIGRAM_CHARACTERS = 10_000
MAX_UNPACKING_RATIO = 200


def check_unpacked(name: object, unpacked: int, packed: int) -> None:
    """Refuse data that can't be streamed, and grows as no real corpus does."""
    if unpacked > max(MAX_FILE_BYTES, MAX_UNPACKING_RATIO * packed):
        raise ValueError(
            f"{name} is over the limit for packed data: it unpacks to over "
            f"{MAX_FILE_BYTES >> 20} MB, and over {MAX_UNPACKING_RATIO} times "
            "its size. Check that it is the right file, or split it into several."
        )
