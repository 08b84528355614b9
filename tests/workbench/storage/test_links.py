import base64
import json
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import labile
from benches import SEEDED, bits, lines, start, try_each
from labile.app.live.file_menu import link_to
from labile.app.live.session import BOUNDS, Session
from labile.storage import links
from labile_core.engine import operations
from labile_core.parameters import DEFAULTS


def altered(steps=None, branches=1, **setup):
    """Make the link that somebody could write by hand."""
    plain = json.loads(links.unpacked(links.pack(start().run)))
    plain["run"]["setup"] |= setup
    plain["run"]["branches"] += [{"name": f"b{n}", "steps": steps or []} for n in range(branches)]
    return links.packed(json.dumps(plain).encode())


@SEEDED
@given(lines, lines, st.floats(0, 1), st.integers(0, 2**64 - 1))
def test_a_link_restores_the_run_and_the_moment(first, second, share, seed):
    run = start().run
    setup = replace(run.setup, seed=seed, start="22:15", values={**DEFAULTS, "hop": share})
    session = Session(replace(run, setup=setup))
    for each in (first, second):
        try_each(session.take, each)
        session.go_to(session.played.moment_at(int(share * session.played.last.time)))
    opened = Session(links.unpack(links.pack(session.run), BOUNDS)[0])
    assert opened.run == session.run
    assert opened.scenario.setup.title == "Fear conditioning"
    assert bits(opened.engine) == bits(session.engine)


def test_the_large_scenario_goes_by_name():
    run = start('remind "hub 6"', "2,000-edge network").run
    assert links.unpack(links.pack(run), BOUNDS)[0] == run


def test_a_run_too_large_says_so_and_offers_what_fits():
    session = start("remind tone")
    session.go_to(session.played.before(0))
    for number in range(400):
        session.do(f"give anisomycin dose {number**0.5}")
    query, about = link_to(session.run)
    assert (query, "too large for a link" in about, "Send the file" in about) == ("", True, True)
    query, about = link_to(session.run.looking(branch="original"))
    assert "only the one in view" in about
    assert len(links.unpack(query.removeprefix("link="), BOUNDS)[0].branches) == 1


BOMB = "1." + base64.urlsafe_b64encode(zlib.compress(b" " * 10**6, 9)).decode()


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (lambda: altered(["wait 4y", "give anisomycin", "wait 2y"]), "more than 5 years"),
        (lambda: altered(["present tone x10000"] * 4000), "more than 20,000 trials"),
        (lambda: altered(["wait 1h"] * 5001), "at most 5,000 steps"),
        (lambda: altered([f"study l{n} 200 items" for n in range(50)]), "at most 10,000 nodes"),
        (lambda: altered(branches=20), "at most 20 branches"),
        (lambda: altered(seed=-1), "The seed must be"),
        (lambda: altered(parameters={"hop": 7}), "hop must be"),
        (lambda: altered(title=7), "is damaged"),
        (lambda: altered()[:-20], "cut short"),
        (lambda: "2" + altered()[1:], "A newer Labile"),
        (lambda: altered() + "x" * 2000, "at most 2,000 characters"),
        (lambda: BOMB, "at most 200,000 bytes"),
        (lambda: "²." + "é" * 9, "cut short or damaged"),
        (lambda: links.packed(b"\xff"), "is damaged"),
    ],
)
def test_a_bad_link_is_refused_before_any_step_runs(link, message, monkeypatch):
    text = link()
    monkeypatch.setattr(operations, "run", None)
    with pytest.raises(labile.LabileError, match=message):
        links.unpack(text, BOUNDS)
