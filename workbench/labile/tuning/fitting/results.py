"""What a fit gives back."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from labile import files
from labile.lab import spreadsheet


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A parameter's best value, and its 95% interval if there was a bootstrap."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Point:
    """One mean of the data, and what each model expects. No trial is the mean of a test's."""

    group: str
    test: str
    trial: int | None
    n: int
    mean: float
    sem: float | None
    fitted: float
    rival: float


@dataclass(frozen=True, kw_only=True)
class Fit:
    """The estimates and error of the model, beside those of Rescorla-Wagner on the same data."""

    estimates: Mapping[str, Estimate]
    rmse: float
    rival_estimates: Mapping[str, Estimate]
    rival_rmse: float
    noise: float | None  # The error that sampling alone would leave.
    resampled: str | None  # "subjects" or "residuals".
    resamples: int
    confounded: tuple[tuple[str, str], ...]
    warnings: tuple[str, ...]
    values: Mapping[str, float] = field(repr=False)  # The model's own, if they have an effect.
    matching: Mapping[str, Any] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    points: tuple[Point, ...] = field(repr=False)
    model: str = field(repr=False)  # The one that `estimates` are of.

    def rows(self) -> Iterator[dict[str, Any]]:
        """Yield a row for each mean, with the columns of the CSV."""
        return (asdict(point) | {"model": self.model} for point in self.points)

    def to_csv(self, path: str | Path) -> None:
        """Write the rows to a file."""
        files.write_text(files.as_path(path), csv_text(self))


def csv_text(fit: Fit) -> str:
    rows = (
        [spreadsheet.as_text(cell) if isinstance(cell, str) else cell for cell in row.values()]
        for row in fit.rows()
    )
    return spreadsheet.csv_text([*(each.name for each in fields(Point)), "model"], rows)
