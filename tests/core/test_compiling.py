import runpy
import shutil
from pathlib import Path

import pytest

import labile_core
from labile_core._numba.compiling import source_digest


@pytest.mark.parametrize("module", ["edges/windows.py", "units.py", "rules/drugs.py"])
def test_a_change_to_any_rule_or_constant_retires_the_compiled_cache(tmp_path, module):
    package = Path(labile_core.__file__).parent
    copy = shutil.copytree(package, tmp_path / "core", ignore=shutil.ignore_patterns("__pycache__"))
    assert source_digest(copy) == source_digest(package)
    with (copy / module).open("a") as file:
        file.write("\nCHANGED = 1\n")
    assert source_digest(copy) != source_digest(package)


@pytest.fixture
def start(tmp_path):
    """Return a function that loads a kernel anew, and tells whether it came from the cache."""
    module = tmp_path / "doubling.py"
    module.write_text(
        "from labile_core._numba.compiling import kernel\ndouble = kernel(lambda x: 2 * x)\n"
    )

    def start():
        double = runpy.run_path(str(module), run_name=__name__)["double"]
        assert double(21) == 42
        start.cache = Path(double.stats.cache_path)
        return bool(double.stats.cache_hits)

    return start


DAMAGE = {
    "emptied": lambda data: b"",
    "cut": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "zeroed inside": lambda data: data[:200] + bytes(100) + data[300:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_once(start, ending, damage):
    assert not start()
    (path,) = start.cache.glob(f"*.{ending}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [start(), start()] == [False, True]


def test_a_kernel_runs_when_the_disk_has_no_room_for_its_cache(start, no_room):
    with no_room(10):
        assert not start()
    assert [start(), start()] == [False, True]
