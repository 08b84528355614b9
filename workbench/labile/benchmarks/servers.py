"""Servers and a browser for the benchmarks that need them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from labile_core.errors import LabileError

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 120_000


@contextmanager
def module(name: str, *arguments: str, **environment: str) -> Iterator[str]:
    """Run a module that serves, and return the address that it prints."""
    command, variables = [sys.executable, "-m", name, *arguments], os.environ | environment
    options: dict[str, Any] = {"stdout": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    with subprocess.Popen(command, env=variables, **options) as server:
        try:
            urls = (re.search(r"http://\S+", line) for line in server.stdout or ())
            url = next(filter(None, urls), None)
            if not url:
                raise LabileError("The benchmark's server did not start.")
            yield url[0]
        finally:
            server.terminate()


@contextmanager
def lab(*arguments: str, **environment: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        usual = ("--no-browser", "--address", "127.0.0.1", "--port", "0", "--data-dir", folder)
        with module("labile", "serve", *usual, *arguments, **environment) as url:
            yield url


@contextmanager
def browser() -> Iterator[Any]:
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        raise LabileError("This benchmark needs Playwright, which the test extra has.") from None
    with sync_playwright() as playwright:
        installed = next(filter(None, map(shutil.which, _BROWSERS)), None)
        try:
            chromium = playwright.chromium.launch(executable_path=installed, args=_QUIET)
        except Error:
            raise LabileError(
                "This benchmark needs Chromium: install it, or run `playwright install chromium`."
            ) from None
        with chromium:
            yield chromium


@contextmanager
def tab(chromium: Any, url: str) -> Iterator[Any]:
    """Open a page with an empty cache, and return when it has been drawn."""
    with chromium.new_page(viewport={"width": 1366, "height": 650}) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        page.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
        yield page
