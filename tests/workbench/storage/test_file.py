"""Saving and loading, and files that are not as they should be."""

import os
import sqlite3
from contextlib import closing

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labile
from benches import SEEDED, bits, lines, start, step, try_each
from labile.app.live.session import BOUNDS
from labile.runs.run import Bounds
from labile.storage import file
from labile_core import revision


@pytest.fixture
def saved(rat, tmp_path):
    rat.do("remind tone\ngive anisomycin\nwait 1d")
    rat.save(tmp_path / "rat.labile")
    return tmp_path / "rat.labile"


def edited(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)
    return path


@SEEDED
@given(st.integers(0, 2**64 - 1), lines, lines)
def test_a_loaded_brain_equals_the_saved_one_and_goes_on_alike(tmp_path, seed, before, after):
    graph = nx.DiGraph(
        [("tone", "shock", {"weight": 0.1 + 0.7, "age_h": 1 / 3}), ("light", "shock")]
    )
    brain = labile.Brain.from_networkx(graph, seed=seed, parameters={"hop": 1 / 3}, start="7:05")
    try_each(brain._engine.apply, before)
    brain.save(tmp_path / "brain.labile")
    loaded = labile.load(tmp_path / "brain.labile")
    assert (loaded.seed, loaded.steps, loaded.log) == (seed, brain.steps, brain.log)
    for each in (brain, loaded):
        try_each(each._engine.apply, after)
    assert bits(loaded._engine) == bits(brain._engine)


def test_a_bench_is_saved_with_its_branches_and_its_moment(tmp_path):
    session = start("remind tone; wait 1d")
    session.go_to(session.played.before(1))
    session.do("give anisomycin\nwait 1d")
    session.select_edge(1)
    session.look(moment=session.played.moment_at(5000), context="B")
    path = tmp_path / "bench.labile"
    path.write_bytes(file.dumped(session.run))
    assert file.loaded(path.read_bytes(), "it", BOUNDS) == session.run
    assert labile.load(path).test("tone") < 0.4 < labile.load(path, branch="Original").test("tone")
    with pytest.raises(labile.LabileError, match="Choose from: original, anisomycin at 09:00"):
        labile.load(path, branch="x")


def test_what_builds_a_brain_is_its_setup_even_after_a_set(tmp_path):
    brain = labile.Brain()
    brain.do("set hop 0.1\nassociate a -> b 0.5\nset threshold 0.2\nwait 1h")
    brain.save(tmp_path / "x.labile")
    run = file.loaded((tmp_path / "x.labile").read_bytes(), "it", BOUNDS)
    assert [each.text() for each in run.setup.steps] == ["set hop 0.1", "associate a -> b 0.5"]


def test_an_empty_brain_is_saved(tmp_path):
    labile.Brain().save(tmp_path / " .labile")
    assert labile.load(tmp_path / " .labile").nodes == []


def test_a_file_cut_anywhere_is_refused(saved):
    data = saved.read_bytes()
    for length in (1, 15, 99, 100, 4096, len(data) // 2, len(data) - 1):
        with pytest.raises(labile.LabileError, match="is cut short"):
            file.loaded(data[:length], "it", Bounds())


@pytest.mark.parametrize("model", [revision.REVISION, revision.REVISION + 1])
def test_damage_to_any_byte_opens_or_is_explained(saved, monkeypatch, model):
    monkeypatch.setattr(revision, "REVISION", model)
    data, refused = saved.read_bytes(), 0
    for place in [place for place, byte in enumerate(data) if byte][::37]:
        try:
            file.loaded(
                data[:place] + bytes([data[place] ^ 0x81]) + data[place + 1 :], "it", BOUNDS
            )
        except labile.LabileError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (f"PRAGMA user_version = {file.FORMAT + 1}", f"has format {file.FORMAT + 1}.*Upgrade"),
        ("PRAGMA application_id = 7", "not a Labile file"),
        ("DROP TABLE steps; CREATE VIEW steps AS SELECT 0, 'wait 1h'", "its tables are not"),
        ("DELETE FROM run", "is damaged"),
        ("DELETE FROM branches", "Unknown branch"),
        ("UPDATE steps SET text = 'dance'", "The step 'dance' cannot be read"),
        ("UPDATE steps SET text = 'dance'; UPDATE run SET revision = 99", "A newer Labile made"),
        ("UPDATE setup SET text = 'wait 1h'", "can only add nodes"),
        ("UPDATE parameters SET value = 9 WHERE name = 'hop'", "hop must be a number from 0 to 1"),
        (
            "INSERT INTO graph_nodes VALUES ('a', 1); INSERT INTO graph_edges VALUES (0, 5, 1, 0)",
            "impossible edge",
        ),
        ("UPDATE branches SET revision = 0; UPDATE edges SET cue = 9", "record does not fit"),
        ("UPDATE steps SET text = 'wait 99y'", "too large.*100 years"),
    ],
)
def test_a_file_that_is_wrong_inside_is_explained_and_left_alone(saved, sql, message):
    before = edited(saved, sql).read_bytes()
    with pytest.raises(labile.LabileError, match=message):
        labile.load(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "is empty"), (b"a,b\n", "not a Labile file"), (b"\x80\x04pickle" * 99, "not a Labile")],
)
def test_a_foreign_file_is_refused(tmp_path, data, message):
    (tmp_path / "x.labile").write_bytes(data)
    with pytest.raises(labile.LabileError, match=message):
        labile.load(tmp_path / "x.labile")


def test_a_path_that_will_not_do_is_explained(rat, tmp_path):
    for attempt, message in (
        (lambda: labile.load(tmp_path / "none.labile"), "Cannot read.*No such file"),
        (lambda: labile.load(None), "Expected the path"),
        (lambda: rat.save(tmp_path / "no" / "rat.labile"), "Cannot write.*No such file"),
        (lambda: rat.save(tmp_path), "Cannot write"),
    ):
        with pytest.raises(labile.LabileError, match=message):
            attempt()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (tmp_path / "huge.labile").touch()
    os.truncate(tmp_path / "huge.labile", file.LARGEST_FILE + 1)
    with pytest.raises(labile.LabileError, match="larger than the limit"):
        labile.load(tmp_path / "huge.labile")


def test_a_python_brain_past_the_benchs_limits_is_refused_there(rat, tmp_path):
    rat.wait("6y")
    rat.save(tmp_path / "old.labile")
    with pytest.raises(labile.LabileError, match=r"old is too large.*more than 5 years"):
        file.loaded((tmp_path / "old.labile").read_bytes(), "old", BOUNDS)


def test_a_full_disk_leaves_the_old_file(rat, saved, no_room):
    before = saved.read_bytes()
    rat.wait("1d")
    with no_room(len(before) // 2), pytest.raises(labile.LabileError, match="Cannot write"):
        rat.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_step_that_a_branch_could_not_take_is_left_out_with_a_warning(tmp_path):
    run = start().run.forked("other", (step("modify tone -> shock 0.1"), step("wait 1h")))
    (tmp_path / "x.labile").write_bytes(file.dumped(run))
    with pytest.warns(UserWarning, match="'modify tone -> shock 0.1' is left out"):
        assert labile.load(tmp_path / "x.labile").time_h == 1
