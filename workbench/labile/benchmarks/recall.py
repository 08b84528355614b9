"""Recall among many text memories, beside plain NumPy."""

import numpy as np
from threadpoolctl import threadpool_limits

from labile.api.brain import Brain
from labile.benchmarks.timing import Figures, Options, by_turns
from labile_core.arrays import Array
from labile_core.text import cortex
from labile_core.text.context import RecallFilter, TextContext
from labile_core.text.cortex import Sentence, form
from labile_core.text.encoding import DIMENSIONS, normalised
from labile_core.text.store import Tier
from labile_core.text.system import writable_text_context
from labile_core.units import DAY

TOP = 10
TAGS = 100  # A memory has one, so each picks out 1%.
_TOPICS = 50


class Library:
    """A brain full of memories, and what a plain scorer needs to know of them.

    Vectors gather round topics and share a direction, as a sentence model's do, so that a good
    part of the store is like any query. Some memories are deleted.
    """

    def __init__(self, memories: int, queries: int, seed: int = 0):
        chance = np.random.default_rng(seed)
        topics = chance.normal(size=(_TOPICS, DIMENSIONS)) + 0.8 * chance.normal(size=DIMENSIONS)
        drawn = chance.standard_normal((memories + queries, DIMENSIONS), np.float32)
        drawn += topics.astype(np.float32)[chance.integers(_TOPICS, size=len(drawn))]
        self.vectors, self.queries = np.split(normalised(drawn), [memories])
        self.ages = chance.integers(1, 365 * DAY, memories)
        self.strengths, self.importances = chance.uniform(0.2, 1, (2, memories)).astype(np.float32)
        self.valences = chance.integers(-128, 128, memories)
        self.tags = chance.permutation(memories) % TAGS
        self.deleted = chance.random(memories) < 0.001
        self.brain = Brain(parameters={"episodic_capacity": memories}, encoder=self._encode)
        self._fill(self.context)

    @property
    def context(self) -> TextContext:
        return writable_text_context(self.brain._engine)

    def _encode(self, texts: list[str]) -> Array:
        return self.queries[[int(text.split()[-1]) for text in texts]]

    def _fill(self, context: TextContext) -> None:
        context.encode("query 0")  # The store takes note of its encoder.
        columns = (each.tolist() for each in (self.ages, self.valences, self.tags))
        for row, (age, valence, tag) in enumerate(zip(*columns, strict=True)):
            sentence = Sentence(
                text=f"memory {row}", tags=(f"tag {tag}",), valence=valence, age=age,
                tier=Tier.EPISODIC,
            )  # fmt: skip
            form(context, sentence, self.vectors[row], self.strengths[row], self.importances[row])
        for row in np.flatnonzero(self.deleted).tolist():
            cortex.remove(context, row + 1)

    def scan(self, query: int, tag: int | None = None) -> list[int]:
        """Return the best rows as the product finds them."""
        context, wanted = self.context, RecallFilter(() if tag is None else (f"tag {tag}",))
        found = context.scan(self.queries[query], context.criteria(wanted), TOP)
        return [match.slot for match in found.matches]

    def plainly(self, query: int, tag: int | None = None) -> list[int]:
        """Return them by the formulas, in NumPy."""
        p, similarity = self.context.p, self.vectors @ self.queries[query]
        stability = 1 + p.arousal_stability * np.abs(self.valences) / 128
        trace = self.strengths * (1 + self.ages / DAY) ** (-p.text_exponent / stability)
        score = similarity * (1 - p.trace_weight * (1 - trace))
        score *= 1 - p.importance_weight * (1 - self.importances)
        passes = ~self.deleted & (similarity >= p.least_similarity)
        rows = np.flatnonzero(passes if tag is None else passes & (self.tags == tag))
        return [int(row) for row in rows[np.argsort(-score[rows])[:TOP]]]

    def product(self, query: int) -> Array:
        """Return the most similar rows, in no order and without a score."""
        return np.argpartition(self.vectors @ self.queries[query], -TOP)[-TOP:]

    def filtered_product(self, query: int, tag: int) -> Array:
        rows = np.flatnonzero(self.tags == tag)
        return rows[np.argpartition(self.vectors[rows] @ self.queries[query], -TOP)[-TOP:]]


def measure(options: Options, memories: int = 100_000, repeats: int = 100) -> Figures:
    """Time the scorer, with and without a tag, and a whole recall. All run on one thread."""
    library = Library(memories, repeats)
    plain = [(query,) for query in range(repeats)]
    tagged = [(query, query % TAGS) for query in range(repeats)]
    for asked in (*plain[:10], *tagged[:10]):
        if library.scan(*asked) != library.plainly(*asked):
            raise RuntimeError(f"The scorer and plain NumPy differ on the best {TOP}.")

    def recall(query: int) -> None:
        library.brain.recall(f"query {query}", top=TOP)

    bare, first = "a NumPy product with argpartition", "NumPy filtering first"
    with threadpool_limits(1):
        yield "scan", by_turns(library.scan, bare, library.product, plain, target=1.2)
        yield (
            "scan_tagged",
            by_turns(library.scan, first, library.filtered_product, tagged, target=1),
        )
        yield "recall", by_turns(recall, bare, library.product, plain)
