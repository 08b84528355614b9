"""Reading what people call their groups, tests and trials: `Day_1`, `tone 01`."""

import re
from collections.abc import Collection, Iterable

Words = tuple[str, ...]


TRIAL_WORDS = {"trial", "trials", "tone", "cs", "cue", "t", "presentation", "component"}


_NO_TRIAL = re.compile(r"block|(?<![a-z])bin|\d ?[-–] ?\d+$|^-\d", re.IGNORECASE)


def words(label: str) -> Words:
    """Split a label into its words and numbers, whatever its case, padding and punctuation."""
    found = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?|%", label.casefold())
    return tuple(f"{float(word):.15g}" if word[0].isdecimal() else word for word in found)


def _bare(label: str) -> str:
    # Labile's own CSV puts an apostrophe before a name that looks like a formula.
    return "".join(label.casefold().split()).removeprefix("'")


def without(part: Words, whole: Words) -> Words | None:
    """Return what is left of `whole` when `part` is taken out, or None if it is not there."""
    for at in range(len(whole) - len(part) + 1 if part else 0):
        if whole[at : at + len(part)] == part:
            return whole[:at] + whole[at + len(part) :]
    return None


def named(label: str, known: Collection[str], *, within: bool = False) -> str | None:
    """Find the one name that a label spells, or with `within`, the longest that it holds."""
    own = words(label)
    found = [name for name in known if _bare(name) == _bare(label)]
    # `CS-` is not `CS+`, though their words are the same.
    if not found and not label.endswith(("+", "-", "\N{MINUS SIGN}")):
        found = [name for name in known if own and words(name) == own]
    if not found and within:
        held = [name for name in known if without(words(name), own)]
        found = [name for name in held if len(words(name)) == max(map(len, map(words, held)))]
    return found[0] if len(found) == 1 else None


def trials(labels: Iterable[str], names: Collection[str] = ()) -> dict[str, int | None]:
    """Number the labels that are trials. `names` of tests and groups in them are passed over.

    Of `tone 1`, `ITI 1` and `pre-tone`, only the first is one. Where that is in doubt, none is.
    """
    numbers: dict[str, int | None] = dict.fromkeys(labels)
    series: dict[Words, dict[str, int]] = {}
    longest_first = sorted(map(words, names), key=len, reverse=True)
    for label in numbers:
        own = words(label)
        for name in longest_first:
            own = own if (rest := without(name, own)) is None else rest
        counts = [word for word in own if word.isdecimal()]
        if counts and not _NO_TRIAL.search(label):
            stem = tuple(word for word in own if not word.isdecimal())
            series.setdefault(stem, {})[label] = int(counts[-1])
    stems = list(series)
    if len(stems) > 1:
        stems = [stem for stem in stems if set(stem) <= TRIAL_WORDS]
    return numbers | series[stems[0]] if len(stems) == 1 else numbers
