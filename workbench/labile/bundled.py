"""What is installed: Labile's version, and the files that come with it."""

from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")

VERSION = version("labile")

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package, and a checkout has them at its top.
_HOME = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

ASSETS = _HOME / "assets"
TUTORIALS = _HOME / "tutorials"


def read_toml(path: Path, shape: type[T]) -> T:
    """Read a file that comes with Labile, and check it against the type that declares it."""
    return msgspec.toml.decode(path.read_bytes(), type=shape)
