"""What the operating system allows this process."""

import sys
from contextlib import suppress

# A browser holds seven connections. macOS may refuse more than 10,240, whatever its hard limit.
_OPEN_FILES = (65_536, 10_240)


def cores() -> int:
    """Count the cores that this process may use, within any container's quota."""
    import joblib  # It takes a tenth of a second to load.

    return int(joblib.cpu_count())


def raise_file_limit() -> int:
    """Allow as many open files and connections as may be had, and return how many that is."""
    if sys.platform == "win32":
        return _OPEN_FILES[0]  # It has no such limit.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return _OPEN_FILES[0]
    for wanted in _OPEN_FILES:
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if allowed > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                return allowed
    return soft
