"""The answers inside a hand-in, which is otherwise a page for people to read."""

import base64
import re

from labile.teaching.progress import Progress
from labile_core.errors import LabileError

LARGEST_FILE = 20_000_000
# Browsers and learning platforms rewrite pages, but leave an attribute's letters alone.
_PACKED = re.compile(rb"data-labile-answers=.([\w=-]+)")
_DATE = re.compile(rb"(\d{4}-\d\d-\d\d), Labile \d")


class NotAHandInError(LabileError):
    """A file has no answers in it, not even damaged ones."""


def packed(progress: Progress) -> str:
    """Write the value of a hand-in's `data-labile-answers` attribute."""
    return base64.urlsafe_b64encode(progress.text().encode()).decode()


def read(page: bytes) -> Progress:
    page = page.replace(b"\0", b"")
    found = _PACKED.search(page)
    if not found:
        raise NotAHandInError("This is not a Labile hand-in.")
    try:
        progress = Progress.read(base64.urlsafe_b64decode(found[1]).decode())
    except ValueError as error:
        cause = error if isinstance(error, LabileError) else "Its answers are cut short or damaged."
        raise LabileError(str(cause)) from None
    # The first hand-ins gave only their day, in the line for people.
    if not progress.handed_in and (day := _DATE.search(page, found.end())):
        progress.handed_in = day[1].decode()
    return progress
