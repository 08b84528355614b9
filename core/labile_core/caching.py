"""Keep a fault in numba's cache from stopping the model: the kernel is compiled again.

numba raises whatever comes of reading or writing its files, and runs machine code unchecked.
"""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core.serialize import dumps


def guard(kernel: Any) -> None:
    """Check a cached kernel's files. They are private to numba, and left alone if they move."""
    cache: Any = getattr(kernel, "_cache", None)
    if hasattr(cache, "_cache_file"):
        cache._cache_file = _CheckedFiles(cache._cache_file)


class _CheckedFiles:
    def __init__(self, files: Any):
        self._files = files

    def load(self, key: object) -> object:
        try:
            if entry := self._files.load(key):
                checksum, code = entry
                if zlib.crc32(code) == checksum:
                    return pickle.loads(code)
        except Exception:  # A damaged pickle may raise anything.
            self.flush()  # Saving reads the index too.
        return None

    def save(self, key: object, compiled: object) -> None:
        code = dumps(compiled)
        with suppress(Exception):  # The disk is full, or a damaged index could not be replaced.
            self._files.save(key, (zlib.crc32(code), code))

    def flush(self) -> None:
        with suppress(OSError):
            self._files.flush()
