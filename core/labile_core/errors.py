"""Errors that name their cause. The brain is unchanged after any of them."""

import difflib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_FEW_NAMES = 8
_MOST_COMPARED = 20_000


class LabileError(ValueError):
    """Input that the model cannot take.

    Args:
        cause: What is wrong, in a sentence.
        line: Its line, counted from 1, if the input was a text.
    """

    def __init__(self, cause: str, line: int | None = None):
        super().__init__(f"Line {line}: {cause}" if line else cause)
        self.cause, self.line = cause, line


class RefusedError(LabileError):
    """A well-formed step that the edge's present state does not allow."""


class LimitError(LabileError):
    """Input that is well formed, and larger than a stated limit."""


@contextmanager
def on_line(number: int) -> Iterator[None]:
    """Put a line's number before the message of any error."""
    try:
        yield
    except LabileError as error:
        raise error if error.line else type(error)(error.cause, number) from None


def quote(value: object) -> str:
    """Show a user's value in a message, however long it is."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(kind: str, name: object, known: Collection[str]) -> LabileError:
    """Build the error for a name that is not among `known`, with the nearest one that is."""
    message = f"Unknown {kind} {quote(name)}."
    spellings = {each.casefold(): each for each in known} if len(known) <= _MOST_COMPARED else {}
    nearest = difflib.get_close_matches(str(name)[:100].casefold(), spellings, n=1)
    if nearest:
        return LabileError(f"{message} Did you mean {spellings[nearest[0]]!r}?")
    if not known:
        return LabileError(f"{message} There are none yet.")
    if len(known) <= _FEW_NAMES:
        return LabileError(f"{message} Choose from: {', '.join(known)}.")
    return LabileError(message)
