"""Where jobs run: in local threads, or on a Dask cluster. Results do not depend on which."""

from collections.abc import Callable, Iterator, Mapping
from concurrent import futures
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from labile import machine, pacing
from labile.tuning import cluster
from labile_core import units
from labile_core.errors import LabileError, quote

K = TypeVar("K")
T = TypeVar("T")

CONNECTING_S = 10


@dataclass
class Workers:
    threads: int | None = None  # By default, one for each core.
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.threads is not None:
            self.threads = units.whole_number(self.threads, "The number of threads", 1, 1024)
        if not isinstance(self.scheduler, str | None):
            raise LabileError(f"A scheduler is an address, not {quote(self.scheduler)}.")

    def run(self, jobs: Mapping[K, Callable[[], T]]) -> Iterator[tuple[K, T]]:
        """Yield each job's result as it comes. Leaving the loop drops the jobs that are left."""
        if self.scheduler:
            return cluster.run(self.scheduler, jobs, CONNECTING_S)
        threads = self.threads or min(machine.cores(), 16)
        if threads == 1 or pacing.one_core_only():
            return ((key, job()) for key, job in jobs.items())
        return _in_threads(threads, jobs)


def _in_threads(threads: int, jobs: Mapping[K, Callable[[], T]]) -> Iterator[tuple[K, T]]:
    """Start a job only as another ends, so that a caller that waits or stops holds them all."""
    waiting = iter(jobs.items())
    running: dict[futures.Future[T], K] = {}
    with futures.ThreadPoolExecutor(threads, "labile-tune") as pool:
        while True:
            pacing.cancel_point()
            for key, job in islice(waiting, threads - len(running)):
                running[pool.submit(job)] = key
            if not running:
                return
            for done in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                yield running.pop(done), done.result()
