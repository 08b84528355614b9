"""From a brain's particles to a frame of the heat map."""

import numpy as np

from labile.app.bench.session import Session
from labile_core.particles import retrieval
from labile_core.particles.system import FieldContext
from labile_views.field import FieldFrame, empty_frame

PIXELS = 72
MOST_DRAWN = 2000
MOST_EXPLAINED = 6
MERGES_SHOWN_FOR = 6  # Episodes.
_ACROSS = (np.arange(PIXELS) + 0.5) / PIXELS
_GRID = np.stack(np.meshgrid(_ACROSS, _ACROSS), axis=-1).reshape(-1, 2)


def frame(session: Session, point: tuple[float, float] | None = None) -> FieldFrame:
    """A field that is not flat, or only a record, has an empty one. `point` is explained."""
    context = None if session.record else FieldContext(session.engine)
    if not context or context.state.dimensions != 2:
        return empty_frame()
    of, state = context.field, context.state
    recent = state.episodes - state.merged_after < MERGES_SHOWN_FOR
    shown = np.flatnonzero(np.abs(of.weights()) >= context.p.faintest_weight)[-MOST_DRAWN:]
    explained = []
    if point:
        near = retrieval.neighbourhood(of, np.array(point), context.p.neighbour_overlap)
        explained = [(*each, *point) for each in of.particles.points[near.rows[:MOST_EXPLAINED]]]
    return FieldFrame(
        values=of.values(_GRID).reshape(PIXELS, PIXELS),
        points=of.particles.points[shown].reshape(-1, 2),
        types=of.particles.types[shown],
        weights=of.weights(shown),
        path=np.array(state.path).reshape(-1, 2),
        merges=np.array(state.merges * recent).reshape(-1, 4),
        pruned=np.array(state.pruned * recent).reshape(-1, 2),
        explained=np.array(explained).reshape(-1, 4),
    )
