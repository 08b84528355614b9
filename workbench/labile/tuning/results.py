"""`Sweep`, what a sweep gives back."""

import math
from collections.abc import Callable, Iterator
from itertools import compress, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labile import files
from labile.bundled import VERSION
from labile.tuning.contrast import contrast
from labile.tuning.sweeps import Grid
from labile_core.arrays import Array

_COLUMNS = (
    "group", "test", "cue", "context", "measure", "subjects", "mean", "low", "high",
    "typical", "seed", "version",
)  # fmt: skip


class Sweep:
    """Every group's mean at every test, in each cell. A cell that could not be run has NaN."""

    def __init__(self, grid: Grid):
        self._grid = grid

    def __repr__(self) -> str:
        sizes = " by ".join(f"{len(axis.values)} of {axis.name}" for axis in self._grid.axes)
        return f"<Sweep of {self._grid.protocol.title!r}: {sizes}>"

    @property
    def axes(self) -> dict[str, list[float | str]]:
        """Each axis's values, in the order of the arrays, by its column's name."""
        places = (list(axis.places) for axis in self._grid.axes)
        return dict(zip(_columns(self._grid), places, strict=False))

    def mean(self, group: str, *, test: str | None = None) -> Array:
        """Return a group's mean in each cell.

        Args:
            group: Its name.
            test: The test at which it is measured. By default, as the protocol says.
        """
        return self._grid.summary(contrast(self._grid.protocol, group, "", test).of)[0].copy()

    def difference(
        self, *, group: str | None = None, against: str | None = None, test: str | None = None
    ) -> Array:
        """Return one group's mean less another's. What is None comes from the protocol.

        Args:
            group: The group whose mean is taken.
            against: The group whose mean is subtracted.
            test: The test at which they are measured.
        """
        return self._grid.difference(contrast(self._grid.protocol, group, against, test))[0].copy()

    def phases(
        self, *, group: str | None = None, against: str | None = None, test: str | None = None
    ) -> NDArray[np.str_]:
        """Return an array that names the typical subject's difference, such as "no effect".

        Args:
            group: The group whose mean is taken.
            against: The group whose mean is subtracted.
            test: The test at which they are measured.
        """
        chosen = contrast(self._grid.protocol, group, against, test)
        names = np.array([*self._grid.phase_names(chosen), ""])
        places: NDArray[np.intp] = np.nan_to_num(self._grid.phases(chosen), nan=2).astype(np.intp)
        return names[places + 1]

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each cell, group and test, with the columns of the CSV."""
        return (dict(zip(_columns(self._grid), row, strict=True)) for row in _rows(self._grid, str))

    def to_csv(self, path: str | Path) -> None:
        """Write the rows as CSV.

        Args:
            path: Where to write. A file that is there is replaced.
        """
        files.write_text(files.as_path(path), csv_text(self._grid))


def csv_text(grid: Grid) -> str:
    header = list(map(files.as_text, _columns(grid)))
    return files.csv_text(header, _rows(grid, files.as_text))


def _columns(grid: Grid) -> list[str]:
    """A variable's column has its unit, as a parameter's name does already."""
    names = [
        axis.name + (f"_{axis.unit}" if axis.unit and axis.name in grid.protocol.variables else "")
        for axis in grid.axes
    ]
    model = "labile_model" if "model" in names else "model"  # A variable keeps its name.
    return [
        *(name + ("_value" if name in _COLUMNS else "") for name in names),
        *_COLUMNS,
        model,
    ]


def _rows(grid: Grid, text: Callable[[str], str]) -> Iterator[tuple[object, ...]]:
    protocol = grid.protocol
    places = [[text(p) if isinstance(p, str) else p for p in axis.places] for axis in grid.axes]
    sides = [[*map(text, (side.group, *side.probe)), protocol.subjects] for side in grid.sides]
    figures = np.array([[*grid.summary(side), grid.typical(side)] for side in grid.sides]).reshape(
        len(sides), 4, -1
    )
    tail = protocol.seed, VERSION, protocol.model
    cells = zip(product(*places), figures.transpose(2, 0, 1), strict=True)
    for cell, found in compress(cells, grid.is_done()):
        for side, four in zip(sides, found.tolist(), strict=True):
            yield *cell, *side, *(None if math.isnan(each) else each for each in four), *tail
