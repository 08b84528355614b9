"""Typed tables: NumPy arrays of records whose fields are attributes, in kernels and in Python."""

import inspect
from collections import namedtuple
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

NONE = -1  # In place of a row's index: there is no such row.

Array = NDArray[Any]

# A field that is a plain `int` or `float` takes 8 bytes.
Int32 = Annotated[int, "i4"]
Int16 = Annotated[int, "i2"]
Int8 = Annotated[int, "i1"]
UInt64 = Annotated[int, "u8"]
UInt16 = Annotated[int, "u2"]
UInt8 = Annotated[int, "u1"]
Float32 = Annotated[float, "f4"]
_FORMATS = {int: "i8", float: "f8", bool: "?"}

if TYPE_CHECKING:  # NumPy's own attributes would hide mistakes, and clash with fields.
    _Record = object
else:
    _Record = np.void


def format_of(annotation: Any) -> str:
    """Return NumPy's code for the type of a field."""
    return _FORMATS.get(annotation) or str(annotation.__metadata__[0])


class Row(_Record):
    """A view of one row of a table. A subclass declares the fields, in their order in memory."""

    DTYPE: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = inspect.get_annotations(cls)
        layout = np.dtype([(name, format_of(kind)) for name, kind in fields.items()], align=True)
        cls.DTYPE = np.dtype((cls, layout))
        for name in fields:
            setattr(cls, name, _field(name))

    @classmethod
    def table(cls, shape: int | tuple[int, ...]) -> "Table[Self]":
        """Make a table of rows that are all zero."""
        return cast("Table[Self]", np.zeros(shape, cls.DTYPE))


def _field(name: str) -> property:
    return property(itemgetter(name), lambda row, value: row.__setitem__(name, value))


R_co = TypeVar("R_co", covariant=True)


class Table(Protocol[R_co]):
    """An array of one kind of row, as the type checker sees it."""

    @property
    def dtype(self) -> np.dtype[Any]: ...

    @overload
    def __getitem__(self, row: int, /) -> R_co: ...
    @overload
    def __getitem__(self, column: str | list[str], /) -> Array: ...
    @overload
    def __getitem__(self, rows: slice | Array | list[int], /) -> "Table[R_co]": ...

    def __setitem__(self, where: Any, values: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[R_co]: ...
    def copy(self) -> "Table[R_co]": ...
    def item(self, row: int, /) -> tuple[Any, ...]: ...
    def tobytes(self) -> bytes: ...
    def tolist(self) -> list[Any]: ...
    def view(self, dtype: Any, /) -> Array: ...


def plain_rows(table: Table[R_co]) -> list[R_co]:
    """Copy a table into named tuples of Python's own numbers, which compute far faster."""
    return list(map(_plain_row(table.dtype.names)._make, table.tolist()))


@cache
def _plain_row(fields: tuple[str, ...]) -> Any:
    return namedtuple("PlainRow", fields)


def copy_rows(source: Any, target: Any, count: int) -> None:
    """Copy the first rows as bytes. NumPy would copy records field by field, far more slowly."""
    if count:
        target[:count].view(np.uint8)[:] = source[:count].view(np.uint8)
