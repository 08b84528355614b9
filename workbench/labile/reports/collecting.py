"""A class's hand-ins as one table, a row for each stage that a student has worked on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import datetime
from pathlib import Path

from labile import files
from labile.lab.spreadsheet import as_text, csv_text
from labile.reports.gathering import Gathering, Report
from labile.teaching import library, marking, mystery
from labile.teaching.lesson import Lesson
from labile.teaching.progress import Progress, comparable
from labile.teaching.sitting import Sitting
from labile_core.errors import LabileError

COLUMNS = (
    "student", "code", "lesson", "stage", "phase", "question", "answer", "first_answer", "tries",
    "hints", "correct", "expected", "file", "handed_in", "latest", "experiments", "note",
)  # fmt: skip
_WARNINGS = {
    marking.NO_SECRET: (
        "Mysteries are not marked: {data} has no secret. Name the server's with --data-dir."
    ),
    marking.OTHER_SUBJECT: (
        "Mysteries are not marked in {files}: the experiments do not fit the secret in {data}. "
        "Name the server's data folder with --data-dir, and the lessons as they were served."
    ),
    marking.CHANGED: (
        "A lesson has changed since the work in {files}. Such stages keep the page's marks, "
        "and have a note."
    ),
    marking.UNJUDGED: "A lesson has changed, so some answers are not marked in {files}.",
    marking.DISPUTED: "The page accepted work that is now marked 'no' in {files}. See the notes.",
    marking.GONE: "Work at stages that a lesson no longer has is listed, unmarked, from {files}.",
}
_MOST_NAMED = 5

Row = dict[str, object]


def collect(sources: Sequence[Path], out: Path, folder: Path | None, data: Path) -> str:
    """Write the table, and say what it holds. Files that cannot be read are then an error."""
    if out.suffix.casefold() != ".csv":
        raise LabileError(f"--out must end in .csv, not {str(out)!r}.")
    lessons, secret = library.lessons(folder), mystery.secret_in(data, create=False)
    found = Gathering(sources, ignored=out)
    namesakes = defaultdict(list)
    for report in found.reports:
        namesakes[comparable(report.progress.student)].append(report)
    rows: list[Row] = []
    problems = list(found.problems)
    for report in found.reports:
        name, progress = report
        for lesson_id in progress.begun:
            rivals = namesakes[comparable(progress.student)]
            latest = _is_latest(report, [r for r in rivals if lesson_id in r.progress.begun])
            origin = {"file": name, "handed_in": progress.handed_in, "latest": latest}
            try:
                rows += [row | origin for row in _rows(progress, lesson_id, lessons, secret)]
            except LabileError as error:
                problems.append(f"{name}: {error}")
    if found.reports:
        cells = ([_cell(row[column]) for column in COLUMNS] for row in rows)
        files.write_bytes(out, csv_text(COLUMNS, cells).encode("utf-8-sig", "replace"))
        said = [f"Wrote {out}, with {len(rows):,} rows from {len(found.reports):,} hand-ins."]
    else:
        said = ["Found no hand-in. They are .html files, which may be in a folder or a .zip."]
    said += [
        f"{same[0].progress.student!r} is in {len(same)} files, and has rows from each. "
        "The columns 'handed_in' and 'latest' tell them apart."
        for same in namesakes.values()
        if len(same) > 1
    ]
    if untimed := {str(row["student"]) for row in rows if not row["latest"]}:
        said.append(f"The times do not tell which is the latest of: {', '.join(sorted(untimed))}.")
    said += _warnings(rows, data)
    if found.skipped:
        said += ["These are not hand-ins, and were skipped:", *found.skipped]
    if problems:
        said += ["These could not be read:", *problems]
    summary = "\n".join(map(_printable, said))
    if problems or not found.reports:
        raise LabileError(summary)
    return summary


def _rows(
    progress: Progress, lesson_id: str, lessons: dict[str, Lesson], secret: bytes | None
) -> Iterator[Row]:
    if lesson_id not in lessons:
        raise LabileError(f"There is no lesson {lesson_id!r}. Name its folder with --lessons.")
    progress = deepcopy(progress)  # Marking adds to it, and reports are still to be compared.
    for mark in marking.marks(Sitting(lesson_id, lessons[lesson_id], progress, secret)):
        # A mystery goes by the code with which it was begun.
        code = progress.lessons[lesson_id][mark.stage].code or progress.code
        yield {"student": progress.student, "code": code, "lesson": lesson_id, **mark._asdict()}


def _is_latest(report: Report, namesakes: Sequence[Report]) -> str:
    """Say whether a report is its student's last. Nothing, if the times do not tell."""
    own, verdict = report.progress, "yes"
    if next(each for each in namesakes if each.progress == own) is not report:
        return "no"  # It is a copy.
    for _, other in namesakes:
        codes = {comparable(own.code), comparable(other.code)} - {""}
        if other == own or len(codes) > 1:
            continue
        if _is_later(other.handed_in, own.handed_in):
            return "no"
        if not _is_later(own.handed_in, other.handed_in):
            verdict = ""
    return verdict


def _is_later(one: str, other: str) -> bool:
    try:
        first, second = datetime.fromisoformat(one), datetime.fromisoformat(other)
    except ValueError:
        return False
    if first.tzinfo and second.tzinfo:
        return first > second
    return first.date() > second.date()  # One of them gives only its day.


def _warnings(rows: Sequence[Row], data: Path) -> Iterator[str]:
    for note, warning in _WARNINGS.items():
        names = list(dict.fromkeys(str(row["file"]) for row in rows if row["note"] == note))
        if names:
            listed = ", ".join(names) if len(names) <= _MOST_NAMED else f"{len(names):,} files"
            yield warning.format(files=listed, data=data)


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value


def _printable(line: str) -> str:
    """Keep a name that a student chose from steering the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
