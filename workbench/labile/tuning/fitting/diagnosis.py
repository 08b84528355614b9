"""Where the data say little: parameters with no effect, that trade off, or that end at a bound."""

from typing import NamedTuple

import numpy as np

from labile.tuning.fitting.model import SCALE, Model
from labile.tuning.fitting.search import Target, slopes
from labile_core.arrays import Array

_SCAN = np.linspace(0, 1, 41)
_SAME = 1e-5  # A change in the means that no data could show.
_STEP = 0.005
_AT_BOUND = 0.002
# Others can mimic a parameter's effect this closely, as a multiple correlation.
_CLOSELY, _EXACTLY = 0.95, 0.9995
_LOOSE, _VERY_LOOSE = 0.1, 0.5  # The width of an interval, as a share of the range.


class Diagnosis(NamedTuple):
    intervals: Array  # As shares, by end and parameter.
    idle: list[str]  # With no effect.
    confounded: list[tuple[str, str]]
    warnings: list[str]


def diagnose(model: Model, target: Target, best: Array, intervals: Array | None) -> Diagnosis:
    """Look the estimates over. An interval is widened over values that give the same means."""
    ends = np.array([best, best]) if intervals is None else intervals.copy()
    warnings, idle, acting = [], [], []
    for place, free in enumerate(model.free):
        same = _same_means(model, best, place)
        ends[:, place] = min(ends[0, place], *same), max(ends[1, place], *same)
        low, high = free.at(np.array([same.min(), same.max()]))
        if len(same) > len(_SCAN):
            idle.append(free.name)
            warnings.append(
                f"{free.name} has no effect on these data, so its estimate is arbitrary."
            )
        elif np.ptp(same) >= _SCAN[1]:
            warnings.append(f"{free.name} gives the same fit from {low:.3g} to {high:.3g}.")
        else:
            acting.append(place)
            if min(best[place], 1 - best[place]) < _AT_BOUND:
                end = free.high if best[place] > 0.5 else free.low
                warnings.append(f"{free.name} is at the end of its range, {end:g}.")
            elif np.ptp(ends[:, place]) > _VERY_LOOSE:
                warnings.append(f"{free.name} is loose: its interval spans most of its range.")
    scale = SCALE | {f.name: f.at(best[n]) for n, f in enumerate(model.free)}
    if scale["floor"] > scale["ceiling"]:
        warnings.append("The floor is above the ceiling, so the fit turns the model upside down.")
    widths = np.ones(len(best)) if intervals is None else np.ptp(ends, axis=0)
    pairs = _trade_offs(slopes(model, target, best, _STEP), acting, widths)
    confounded = [(model.free[one].name, model.free[other].name) for one, other in pairs]
    traded = [
        f"The data cannot tell {one} from {other}: a change in one makes up for the other."
        for one, other in confounded
    ]
    return Diagnosis(ends, idle, confounded, traded + warnings)


def _same_means(model: Model, best: Array, place: int) -> Array:
    """Return the values of one parameter that give the best fit's means, its own included."""
    shares = np.tile(best, (len(_SCAN) + 1, 1))
    shares[1:, place] = _SCAN
    means = model(shares)
    same: Array = shares[np.abs(means - means[0]).max(axis=1) < _SAME, place]
    return same


def _trade_offs(jacobian: Array, acting: list[int], widths: Array) -> list[tuple[int, int]]:
    """Pair each parameter whose effect the others can mimic with the one most tied to it."""
    places = [place for place in acting if jacobian[:, place].any()]
    effects = jacobian[:, places] / np.linalg.norm(jacobian[:, places], axis=0)
    covariance = np.linalg.inv(effects.T @ effects + 1e-9 * np.eye(len(places)))
    inflation = np.diag(covariance)
    ties = np.abs(covariance) / np.sqrt(np.outer(inflation, inflation)) - np.eye(len(places))
    pairs = set()
    for own, place in enumerate(places):
        if 1 - 1 / inflation[own] > (_CLOSELY if widths[place] > _LOOSE else _EXACTLY) ** 2:
            other = places[int(ties[own].argmax())]
            pairs.add((min(place, other), max(place, other)))
    return sorted(pairs)
