"""On every page, no control overlaps another or leaves the screen. Lessons have their own walk."""

import pytest

from overlaps import LAPTOP, PHONE, assert_controls_clear, assert_controls_clear_on_laptop_and_phone

IN_FORCE = "?set=threshold%3D0.6&set=mismatch_threshold%3D0.4&set=window_h%3D5&set=hop%3D0.5"
# Each page, and something that it shows once it is whole.
PAGES = {
    "": ".hint",
    "lessons": "[data-key='hand in']",
    "demo": ".caption",
    "experiments": ".timeline",
    "findings": ".badge",
    "tune": ".moved",
    "systems": ".tile",
    "benchmarks": ".suites",
    "follow": ".ask",
}


@pytest.mark.parametrize("address", PAGES)
def test_each_tab_of_each_page(open_tab, url, address):
    tab = open_tab(url + address + IN_FORCE)
    tab.shows(PAGES[address], "")
    for size in (PHONE, LAPTOP):
        tab.page.set_viewport_size(size)
        assert_controls_clear(tab.page)
        tab.keep_picture(f"layout-{address or 'bench'}-{size['width']}")
        for each in tab.page.get_by_role("tab").all()[1:]:
            each.click()
            assert_controls_clear(tab.page)


def test_the_dialogs_of_the_bench(bench):
    bench.press("Remind", "Give", "What if…?")
    bench.shows("#whatif button", "Discard")
    assert_controls_clear_on_laptop_and_phone(bench.page)
    bench.press("Discard")
    for button, part in {"Share": "#share h3", "Open": ".dropzone"}.items():
        bench.press(button)
        bench.shows(part, "")
        assert_controls_clear_on_laptop_and_phone(bench.page)
        bench.press("Close")
