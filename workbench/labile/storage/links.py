"""A run, or a protocol, packed into an address. Any server can open it, and none has to keep it."""

import base64
import hashlib
import zlib
from contextlib import suppress
from dataclasses import replace

import msgspec

from labile.runs.run import Bounds, Run
from labile.scenarios import scenario_of, scenarios
from labile.storage.plain import Graph, PlainRun, plain_run, plain_setup, restored
from labile_core import parameters
from labile_core.errors import LabileError, LimitError

FORMAT = 1
LONGEST_LINK = 2000  # What mail programs, chats and proxies all pass on.
LARGEST_UNPACKED = 200_000
_TOO_LARGE = f"A link holds at most {LONGEST_LINK:,} characters"


class _Link(msgspec.Struct, omit_defaults=True):
    run: PlainRun
    graph: str | None = None  # A scenario's graph, by its digest.


def packed(data: bytes) -> str:
    """Compress into letters that an address can hold, after the format's number."""
    letters = base64.urlsafe_b64encode(zlib.compress(data, 9)).decode()
    # Chats take a final - or _ for punctuation.
    link = f"{FORMAT}.{letters.rstrip('=')}z"
    if len(link) > LONGEST_LINK or len(data) > LARGEST_UNPACKED:
        raise LimitError(f"{_TOO_LARGE}, and this would take {len(link):,}.")
    return link


def unpacked(link: str) -> bytes:
    if len(link) > LONGEST_LINK:
        raise LimitError(f"{_TOO_LARGE}, and this one has {len(link):,}.")
    number, _, letters = link.partition(".")
    if number.isdecimal() and int(number) > FORMAT:
        raise LabileError("A newer Labile made this link. Upgrade Labile to open it.")
    unpacker, data = zlib.decompressobj(), b""
    with suppress(ValueError, zlib.error):
        compressed = base64.urlsafe_b64decode(letters.removesuffix("z") + "===")
        data = unpacker.decompress(compressed, LARGEST_UNPACKED + 1)
    if len(data) > LARGEST_UNPACKED:
        raise LimitError(f"A link can unpack to at most {LARGEST_UNPACKED:,} bytes.")
    if number != str(FORMAT) or not unpacker.eof:
        raise LabileError("This link is cut short or damaged. Ask for it again.")
    return data


def pack(run: Run) -> str:
    """Return a run's link, which has no room for records."""
    plain = plain_run(replace(run, branches=tuple(replace(b, record=None) for b in run.branches)))
    plain.setup.parameters = parameters.changed(plain.setup.parameters)
    link = _Link(plain)
    if plain.setup.graph and scenario_of(run.setup):
        link.graph, plain.setup.graph = _digest(plain.setup.graph), None
    return packed(msgspec.json.encode(link))


def unpack(text: str, bounds: Bounds) -> tuple[Run, int]:
    """Return a link's run, and the revision of the model that it was made with."""
    data = unpacked(text)
    try:
        link = msgspec.json.decode(data, type=_Link)
        if link.graph:
            link.run.setup.graph = _scenario_graph(link.graph)
        run = restored(link.run, bounds)
        bounds.check(run)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise LabileError(f"This link is damaged: {error}.") from None
    except LabileError as error:
        raise type(error)(f"This link cannot be opened. {error}") from None
    return run, link.run.revision


def _scenario_graph(digest: str) -> Graph:
    for scenario in scenarios().values():
        graph = plain_setup(scenario.setup).graph
        if graph and _digest(graph) == digest:
            return graph
    raise LabileError("It names a scenario that this server does not have. Ask for the file.")


def _digest(graph: Graph) -> str:
    return hashlib.sha256(msgspec.json.encode(graph)).hexdigest()[:16]
