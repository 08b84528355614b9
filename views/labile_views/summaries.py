"""What tables and figures show of a cohort."""

from dataclasses import dataclass

from labile_views.live.geometry import Array


@dataclass(frozen=True, kw_only=True)
class Summary:
    """One measurement of one group: its subjects, and their mean with its interval, by trial."""

    group: str
    label: str
    measure: str
    subjects: Array
    mean: Array
    low: Array
    high: Array
    published: float | None = None
