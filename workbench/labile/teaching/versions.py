"""Telling whether a teacher has changed a stage since a student worked on it."""

import hashlib

import msgspec

from labile.teaching.lesson import Do, Labs, Lesson, Observe, Predict, Stage

EARLIER = "earlier"  # Of work that has no version of its own, in a lesson known to have changed.


def version(lesson: Lesson, stage: Stage) -> str:
    """Return the stage's kind, and a digest of what decides its mark. Prose is no part of that."""
    digest = hashlib.sha256(msgspec.json.encode(_grounds(lesson, stage), order="sorted"))
    return f"{kind(stage)} {digest.hexdigest()[:8]}"


def kind(stage: Stage) -> str:
    return type(stage).__name__.casefold()


def is_of_another_kind(stage: Stage, recorded: str) -> bool:
    return recorded not in ("", EARLIER) and recorded.partition(" ")[0] != kind(stage)


def _grounds(lesson: Lesson, stage: Stage) -> object:
    match stage:
        case Do():
            checks = [msgspec.structs.replace(each, label="", hint="") for each in stage.checks]
            return _origin(lesson, stage), checks
        case Observe(read=str()):
            observed = lesson.observed(stage)
            return (
                observed.id,
                _origin(lesson, observed),
                stage.read,
                stage.measure,
                stage.tolerance,
            )
        case Predict() | Observe():
            return sorted(stage.choices)
        case Labs():
            return stage.subjects, stage.found
    return None


def _origin(lesson: Lesson, stage: Do) -> object:
    subject = lesson.subject(stage)
    return subject.steps.split(), subject.start, subject.parameters, stage.continues
