"""A press that a redraw interrupts, and a link that asks for too much, in Chromium."""

from playwright.sync_api import expect

from labile.runs.run import Run
from labile.scenarios import scenarios
from labile.storage import links
from labile_core.steps import parse

FLOOD = """set threshold 0
set activation_floor 0
set mismatch_threshold 0
set hop 1
present "hub 1" x1800 every 1d"""


def test_a_button_that_is_drawn_anew_while_it_is_held_is_still_pressed(bench):
    bench.press("Table")
    row = bench.page.get_by_role("button", name="light → shock")
    row.hover()
    held = row.element_handle()
    bench.page.mouse.down()
    bench.page.get_by_role("button", name="Remind", exact=True).dispatch_event("click")
    bench.page.wait_for_function("button => !button.isConnected", arg=held)
    row.hover()
    bench.page.mouse.up()
    bench.shows("h2", "light → shock")


def test_a_link_that_needs_too_much_memory_is_refused(open_tab, url):
    run = Run(scenarios()["2,000-edge network"].setup)
    link = links.pack(run.continued(tuple(step for _, step in parse(FLOOD))))
    tab = open_tab(f"{url}?link={link}")
    expect(tab.page.get_by_text("more than the limit of 100 MB").first).to_be_visible()
