"""SQLite checks its pages' structure, and not the values in them."""

import zlib

from msgspec import msgpack


class DamagedError(ValueError):
    """What was read is not what was written."""


def checksum(values: object) -> int:
    """Return a number that differs if any one bit of some plain values does."""
    return zlib.crc32(msgpack.encode(values))
