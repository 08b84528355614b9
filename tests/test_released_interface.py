"""Every released name, argument, flag, route, step and parameter is still there."""

import json
from pathlib import Path

import pytest

from released_interface import interface

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.json"))


@pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.stem)
def test_nothing_released_has_gone(path):
    present, released = interface(), json.loads(path.read_text("utf-8"))
    gone = [
        (key, name)
        for key in released
        for name in released[key]
        if name not in present.get(key, ())
    ]
    assert gone == []
