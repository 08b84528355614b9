"""Which branches of a run keep their brains in memory. The rest are played again when needed."""

from typing import Protocol
from weakref import WeakKeyDictionary

MOST_BYTES = 150_000_000
ALWAYS_HELD = 2  # The branch in view, and the one that it is compared with.


class Held(Protocol):
    @property
    def nbytes(self) -> int: ...

    def release(self) -> None: ...


class Holding:
    def __init__(self) -> None:
        self._held: WeakKeyDictionary[Held, None] = WeakKeyDictionary()  # The latest used last.

    def use(self, course: Held) -> None:
        self._held.pop(course, None)
        self._held[course] = None

    def make_room(self) -> None:
        """Release those that were used longest ago, until the rest are within the budget."""
        sizes = {course: size for course in self._held if (size := course.nbytes)}
        for course in list(sizes)[:-ALWAYS_HELD]:
            if sum(sizes.values()) > MOST_BYTES:
                course.release()
                del sizes[course]
