"""The check of controls finds each kind of fault, and passes layouts that only look like one."""

import pytest

from overlaps import PHONE, control_faults

SHADOW = '<div><template shadowrootmode="open">{}</template></div>'
SHIFTED = '<button>Back</button><button style="margin-left: -30px">Next</button>'
SCROLLING = """<div style="height: 100px; overflow: auto"><div style="height: 80px"></div>
  <button>Give</button><div style="height: {below}px"></div>
  <div style="position: sticky; bottom: 0; margin-top: {gap}px"><button>Next</button></div></div>
  <button>Below</button>"""
TILE = """<button style="position: relative; width: 200px; height: 90px">Tile</button>
  <button style="position: relative; z-index: {}; margin-left: -50px">On</button>"""
WIDE = '<div style="overflow: {}"><button style="margin-left: 380px">Far</button></div>'


@pytest.fixture(scope="module")
def page(browser):
    with browser.new_context(viewport=PHONE) as context:
        yield context.new_page()


@pytest.mark.parametrize(
    ("html", "faults"),
    [
        (SHIFTED, ['"Next" overlaps "Back"']),
        (SHADOW.format(SHADOW.format(SHIFTED)), ['"Next" overlaps "Back"']),
        (WIDE.format("visible"), ['"Far" leaves the screen']),
        (WIDE.format("hidden"), ['"Far" is cut off']),
        (WIDE.format("auto"), []),
        ('<button style="position: fixed; top: 900px">Low</button>', ['"Low" leaves the screen']),
        ('<button style="margin-top: 900px">Low</button>', []),
        ('<button style="width: 20px">Onward</button>', ['"Onward" is too small for its label']),
        (SCROLLING.format(below=200, gap=0), []),
        (SCROLLING.format(below=0, gap=-20), ['"Next" overlaps "Give"']),
        (TILE.format(1), []),
        (TILE.format(-1), ['"On" overlaps "Tile"']),
        ("<p>Loading</p>", ["The page has no control."]),
    ],
)
def test_faults_are_found_and_named(page, html, faults):
    page.set_content(f"<!DOCTYPE html>{html}")
    assert control_faults(page) == faults
