from contextlib import contextmanager

import pytest

import labile


@pytest.fixture
def rat():
    """A brain with one consolidated fear, a day old."""
    brain = labile.Brain(seed=1)
    brain.associate("tone", "shock", 0.9, age="1d")
    return brain


@pytest.fixture
def no_room():
    """Make the system refuse to write any file past a size, as a full disk does."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.slow)
