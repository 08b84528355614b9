"""With any one bit flipped, a stored run is read as it was written, or refused with a cause."""

import json
import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import networkx as nx
import pytest

import labile
from benches import step
from kept_formats import FOLDER
from labile.runs.run import Bounds, Run, Setup
from labile.storage import file
from labile.storage.broadcasts import Listener
from labile.storage.journal import FILE_NAME, Journal
from labile.storage.plain import plain_run
from labile_core.networks import from_networkx

FORMAT_2 = FOLDER / "file2-journal2-link1-revision1"
KEY_2 = json.loads((FORMAT_2 / "expected.json").read_text())["key"]


@pytest.fixture(scope="module")
def run():
    graph = from_networkx(nx.DiGraph([("tone", "shock", {"weight": 0.875})]))
    first = Run(Setup(title="Rat", steps=(graph,), seed=4321))
    first = first.continued((step("present tone"), step("give anisomycin dose 0.8")))
    return first.forked("late", (step("present tone"), step("wait 17min"))).looking(cue="tone")


def flips(data, count):
    """Flip a bit in each value that could pass for another, and in bytes chosen by chance."""
    chance = random.Random(0)
    places = [data.rindex(value) + 2 for value in (b"0.8", b"17min", b"4321", b"late", b"Rat")]
    places += chance.sample([place for place, byte in enumerate(data) if byte], count)
    for number, place in enumerate(places):
        bit = 1 if number < 5 else 1 << chance.randrange(8)
        yield data[:place] + bytes([data[place] ^ bit]) + data[place + 1 :]


def outcomes(read, data, run, count=250):
    found = Counter()
    for damaged in flips(data, count):
        try:
            found["same" if plain_run(read(damaged)) == plain_run(run) else "other"] += 1
        except labile.LabileError:
            found["refused"] += 1
    return found


def edit(folder, sql):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.executescript(sql)


@pytest.mark.parametrize("reader", ["server", "follower"])
def test_a_flipped_bit_in_the_journal_never_gives_another_run(tmp_path, run, reader):
    with closing(Journal(tmp_path)) as journal:
        key = journal.write(run, None).key
        broadcast = journal.begin_broadcast(key)

    def read(data):
        for path in tmp_path.iterdir():
            path.unlink()
        (tmp_path / FILE_NAME).write_bytes(data)
        if reader == "follower":
            return Listener(tmp_path, broadcast, Bounds()).run
        with closing(Journal(tmp_path)) as journal:
            return journal.read(key, Bounds())[0].run

    assert set(outcomes(read, journal.path.read_bytes(), run)) == {"same", "refused"}


def test_a_flipped_bit_in_a_file_never_gives_another_run(run):
    found = outcomes(lambda data: file.loaded(data, "it", Bounds()), file.dumped(run), run)
    assert set(found) == {"same", "refused"}


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM steps WHERE place = 1 AND",
        "DELETE FROM branches WHERE branch = 1 AND",
        "DELETE FROM setups WHERE",
        "DELETE FROM runs WHERE",
        "UPDATE steps SET branch = 7 WHERE branch = 1 AND",
        "UPDATE steps SET text = NULL WHERE",
        "UPDATE runs SET revision = 3 WHERE",
    ],
)
def test_a_damaged_run_is_refused_and_the_others_open(tmp_path, run, change):
    with closing(Journal(tmp_path)) as journal:
        damaged, whole = (journal.write(run, None).key for _ in range(2))
        edit(tmp_path, f"{change} run = '{damaged}'")
        with pytest.raises(labile.LabileError, match="the journal is damaged"):
            journal.read(damaged, Bounds())
        assert plain_run(journal.read(whole, Bounds())[0].run) == plain_run(run)


def test_a_new_run_on_a_damaged_graph_mends_it(tmp_path, run):
    with closing(Journal(tmp_path)) as journal:
        key = journal.write(run, None).key
        edit(tmp_path, "UPDATE graphs SET graph = CAST(replace(graph, '0.875', '0.975') AS BLOB)")
        with pytest.raises(labile.LabileError, match="the journal is damaged"):
            journal.read(key, Bounds())
        journal.write(run, None)
        assert plain_run(journal.read(key, Bounds())[0].run) == plain_run(run)


def test_an_older_journal_is_checked_from_its_upgrade_on(tmp_path):
    shutil.copy(FORMAT_2 / FILE_NAME, tmp_path)
    edit(tmp_path, "INSERT INTO runs VALUES ('damaged', 0, 1e12, 'one', NULL)")
    with closing(Journal(tmp_path)) as journal:
        assert journal.read(KEY_2, Bounds())[0].run.setup.title == "Kept"
        edit(tmp_path, "UPDATE steps SET text = 'wait 3d' WHERE text = 'wait 1d'")
        for key in (KEY_2, "damaged"):
            with pytest.raises(labile.LabileError, match="the journal is damaged"):
                journal.read(key, Bounds())


def test_a_journal_is_not_upgraded_under_an_older_server(tmp_path):
    shutil.copy(FORMAT_2 / FILE_NAME, tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as older:
        assert older.execute("PRAGMA user_version").fetchone() == (2,)
        with pytest.raises(labile.LabileError, match="an older Labile is using it"):
            Journal(tmp_path)
        assert older.execute("PRAGMA user_version").fetchone() == (2,)
    Journal(tmp_path).close()
