"""From `labile serve` to the bench drawn in Chromium, with compiled kernels and without."""

import tempfile
import time
from typing import Any

from labile.benchmarks import servers
from labile.benchmarks.timing import Amount, Figures, Options


def _first_page(chromium: Any, cache: str) -> float:
    began = time.perf_counter()
    with servers.lab(NUMBA_CACHE_DIR=cache) as url, servers.tab(chromium, url) as page:
        page.get_by_role("button", name="Remind", exact=True).wait_for()
        return time.perf_counter() - began


def measure(options: Options, repeats: int = 3) -> Figures:
    with servers.browser() as chromium, tempfile.TemporaryDirectory() as cache:
        cold = _first_page(chromium, cache)
        yield "start_cold", Amount(cold, "s", "to the first page, compiling", most=30)
        with servers.lab("--classroom", NUMBA_CACHE_DIR=cache):
            pass  # It has compiled the rest, as a first start goes on to do.
        warm = sorted(_first_page(chromium, cache) for _ in range(repeats))[repeats // 2]
        yield "start_warm", Amount(warm, "s", "to the first page", most=5)
