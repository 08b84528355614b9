"""One sentence for each note of the text memories."""

from collections.abc import Callable

from labile.narration import particles
from labile.narration.phrases import compared, count, some
from labile_core.rules.states import State
from labile_core.text.events import Note, Ranked, Topic
from labile_core.text.store import BreakerState, Tier
from labile_core.units import say_duration

LONGEST_QUOTE = 120
MOST_GAPS = 6


def quoted(text: str) -> str:
    text = text.removesuffix(".")
    return f"“{text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + '…'}”"


def arithmetic(result: Ranked) -> str:
    """Show how a score came about, without the factors that are 1."""
    factors = {
        "decay": result.fading,
        "importance": result.weight,
        "habituation": result.habituation,
        "rivalry": result.rivalry,
    }
    text = f"{result.score:.2f} = similarity {result.similarity:.2f}"
    text += "".join(f" × {name} {each:.2f}" for name, each in factors.items() if each < 0.995)
    return text + f" + {result.spread:.2f} by a link ({result.via})" * bool(result.spread)


def _stored(note: Note) -> str:
    _, importance, z, flashbulb = note.figures
    if flashbulb:
        return f"Stored as a flashbulb: it is {z:.1f} standard deviations more novel than usual."
    return f"Stored, with importance {importance:.2f}."


def _rivalled(note: Note) -> str:
    _, old, new, can_open = note.figures
    why = "which was not open" if can_open else "and reconsolidation is off"
    if part := note.texts[2:]:
        why = f"but only as far as {quoted(part[0])}"
    lead = f"The new one leads, {new:.2f} to {old:.2f}"
    lead = lead if new >= old else f"The old one leads, {old:.2f} to {new:.2f}"
    return f"It contradicts {quoted(note.texts[0])}, {why}, so the two are rivals. {lead}."


def _blended(note: Note) -> str:
    (old, _, now), (_, share, malleability, confidence, sharpness) = note.texts, note.figures
    verb = "contradicts" if note.topic == Topic.BLENDED else "adds to"
    return (
        f"It {verb} {quoted(old)}, which was open, and takes {share:.0%} of it (malleability "
        f"{malleability:.2f}, confidence {confidence:.2f}, sharpness {sharpness:.2f}). "
        + (
            "That is too little to change how it reads."
            if now == old
            else f"It now reads {quoted(now)}."
        )
    )


def _answered(note: Note) -> str:
    assert note.ranking
    results, confidence, gaps = note.ranking.results, note.ranking.confidence, note.ranking.gaps
    text = f"The answer is {quoted(results[0].text)}" if results else "Nothing comes to mind"
    text += "." if confidence is None or not results else f", with confidence {confidence:.2f}."
    text += " It is stale." * note.ranking.stale
    return text + f" It says nothing of: {some(gaps, MOST_GAPS)}." * bool(gaps and results)


def _kept_shut(note: Note) -> str:
    if note.figures[0] == State.STABLE:
        return f"A drug kept {quoted(note.texts[0])} from opening."
    return f"{quoted(note.texts[0])} was still reconsolidating, so it could not open again."


def _closed(note: Note) -> str:
    (before, now), (lost,) = note.texts, note.figures
    text = f"{quoted(now)} has closed" + (", rewritten." if before != now else ".")
    return text + f" {lost:.0%} of its strength was not saved." * (lost >= 0.005)


def _evicted(note: Note) -> str:
    tier, capacity = Tier(int(note.figures[0])), note.figures[1]
    why = f"the {tier} tier holds {capacity:,.0f}" if capacity else "it was only a working note"
    return f"{quoted(note.texts[0])} was evicted: {why}."


def _suppressed(note: Note) -> str:
    if not (span := note.figures[0]):
        return f"Inhibition is off, so {quoted(note.texts[0])} can still be recalled."
    return f"{quoted(note.texts[0])} is suppressed for {say_duration(span)}."


def _intended(note: Note) -> str:
    cue, (delay, works) = note.texts[1], note.figures
    when = f"when {quoted(cue)} comes up" if cue else f"in {say_duration(delay)}"
    return f"It will come to mind {when}" + ("." if works else ", if prospective memory is on.")


def _judged(note: Note) -> str:
    confidence, right, learns = note.figures
    lesson = f" Its confidence of {confidence:.2f} is adjusted {'up' if right else 'down'}wards."
    return f"That was {'right' if right else 'wrong'}." + lesson * bool(learns)


def _replayed(note: Note) -> str:
    who = "While idle, the daemon" if note.figures[2] else "Slow-wave sleep"
    return f"{who} replayed {quoted(note.texts[0])}" + (
        f" and {len(note.texts) - 1} more." if len(note.texts) > 1 else "."
    )


def _inferred(note: Note) -> str:
    first, last, between, swapped = note.texts
    how = (
        f"with {quoted(swapped)} for {quoted(between)}"
        if swapped
        else f"by way of {quoted(between)}"
    )
    return f"Inferred a link from {quoted(first)} to {quoted(last)}, {how}."


def _breaker(note: Note) -> str:
    state, load, limit, depth = note.figures
    return {
        BreakerState.OPEN: f"The breaker tripped: load {load:.1f} is over {limit:g}. Reflection stops, "
        f"with {count(depth, 'job')} waiting.",
        BreakerState.HALF_OPEN: "The breaker is half open: reflection tries one memory at a time.",
        BreakerState.CLOSED: "The breaker has closed.",
    }[BreakerState(int(state))]


_SENTENCES: dict[Topic, Callable[[Note], str]] = {
    Topic.STORED: _stored,
    Topic.RIVALLED: _rivalled,
    Topic.BLENDED: _blended,
    Topic.EXTENDED: _blended,
    Topic.REPEATED: lambda note: (
        f"It repeats {quoted(note.texts[0])}, so nothing new is stored. That counts as "
        f"{note.figures[1]:.2f} of a spaced recall."
    ),
    Topic.RECALLED: _answered,
    Topic.TESTED: _answered,
    Topic.OPENED: lambda note: f"{quoted(note.texts[0])} opens for {say_duration(*note.figures)}.",
    Topic.KEPT_SHUT: _kept_shut,
    Topic.CLOSED: _closed,
    Topic.MOVED: lambda note: (
        f"{quoted(note.texts[0])} went from the {Tier(int(note.figures[0]))} tier to the "
        f"{Tier(int(note.figures[1]))}."
    ),
    Topic.EVICTED: _evicted,
    Topic.FORGOTTEN: lambda note: f"{quoted(note.texts[0])} is forgotten.",
    Topic.SUPPRESSED: _suppressed,
    Topic.RELEASED: lambda note: f"{quoted(note.texts[0])} is no longer suppressed.",
    Topic.UNMATCHED: lambda note: f"No memory matches {quoted(note.texts[0])}.",
    Topic.INTENDED: _intended,
    Topic.REMINDED: lambda note: f"Reminder: {quoted(note.texts[0])}.",
    Topic.JUDGED: _judged,
    Topic.REPLAYED: _replayed,
    Topic.INFERRED: _inferred,
    Topic.PROMOTED: lambda note: (
        f"{len(note.texts) - 1} like episodes, which are kept, became {quoted(note.texts[0])}."
    ),
    Topic.NOT_PROMOTED: lambda note: f"A cluster could not be abstracted. {note.texts[0]}",
    Topic.PRUNED: lambda note: (
        f"Sleep pruned {quoted(note.texts[0])}: its trace was {compared(*note.figures)}."
    ),
    Topic.COMPACTED: lambda note: (
        f"Compacting freed {count(note.figures[0], 'row')}, and left {note.figures[1]:,.0f}."
    ),
    Topic.BREAKER: _breaker,
    **particles.SENTENCES,
    Topic.MERGED: lambda note: f"Its rival {quoted(note.texts[0])} now agrees, so the two are one.",
}
# What many notes of a topic did, where the log tells only the first few.
CROWDS = {
    Topic.EXPLORED: "episodes followed",
    Topic.CONSOLIDATED: "consolidations followed",
    Topic.MOVED: "changed tier",
    Topic.CLOSED: "closed",
    Topic.REPLAYED: "slices of replay followed",
    Topic.INFERRED: "links were inferred",
    Topic.PRUNED: "were pruned",
    Topic.RECALLED: "recalls followed",
    Topic.JUDGED: "answers were judged",
    Topic.KEPT_SHUT: "recalls opened nothing",
}


def told(note: Note) -> str:
    return _SENTENCES[note.topic](note)
