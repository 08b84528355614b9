"""The column beside the bench: one stage's text, its controls, and what the student is told."""

from labile.app.course.school import DISCLAIMER, School, address
from labile.app.course.student import TRIES_SHOWN
from labile.narration.phrases import count
from labile.teaching import labs, library, marking, readings
from labile.teaching.dials import dials_in
from labile.teaching.lesson import Do, Explain, Labs, Lesson, Mystery, Observe, Predict, Stage
from labile.teaching.progress import LONGEST_ANSWER, Work
from labile.teaching.sitting import ANOTHER_SUBJECT, Sitting
from labile_views import sheets, tables
from labile_views.direction import line_html, name_html

_CHANGED = "Your teacher has changed this stage since you worked on it."


def stage_sheet(sitting: Sitting, place: int, *, playing: bool, error: str, reveals: bool) -> str:
    stage = sitting.lesson.stages[place]
    match stage:
        case Do():
            body = _doing(sitting, stage, playing)
        case Labs():
            body = _labs(sitting, stage)
        case Mystery():
            body = _mystery(sitting, stage, reveals)
        case Explain():
            body = _explaining(sitting, stage, place)
        case _:
            body = _question(sitting, stage)
    met = sitting.is_met(stage)
    available = [] if met else hints(sitting, stage)
    shown = available[: sitting.work(stage).hints]
    notes = [sheets.note(sheets.emphasised(hint), "tip", "Hint.") for hint in shown]
    if error:
        notes.append(sheets.note(sheets.emphasised(error), "wrong"))
    buttons = [_onward(stage, sitting.work(stage), met)]
    if len(shown) < len(available):
        buttons.append(sheets.button("hint", "Hint"))
    if place > 0:
        buttons.append(sheets.button("back", "Back"))
    footer = sheets.line(*buttons, kind="footer")
    return _heading(sitting, place) + sheets.prose(stage.text) + body + "".join(notes) + footer


def _onward(stage: Stage, work: Work, met: bool) -> str:
    if met or isinstance(stage, Predict):
        return sheets.button("onward", "Next", "onward", submit=True)
    if isinstance(stage, Do):
        return sheets.button("onward", "Next", "onward unmet", submit=True)
    tries = sheets.hidden(TRIES_SHOWN, len(work.answers) + len(work.trials))
    return sheets.button("onward", _ONWARD[type(stage)], "onward", submit=True) + tries


_ONWARD = {
    Observe: "Check",
    Explain: "Submit",
    Labs: "Run the labs",
    Mystery: "Give the final answer",
}


def last_sheet(school: School, sitting: Sitting, lesson_id: str) -> str:
    ids = list(school.lessons)
    following = ids[ids.index(lesson_id) + 1 :][:1]
    text = "You have finished this lesson. Your answers are kept in this browser."
    onward = [sheets.anchor(address(each), "Next lesson", "onward") for each in following]
    return (
        _heading(sitting, len(sitting.lesson.stages))
        + sheets.prose(f"{text} To hand them in, go to **All lessons**.")
        + tables.paragraph(DISCLAIMER, "aside")
        + sheets.line(sheets.eraser("restart", "Erase my answers to this lesson"))
        + sheets.line(
            *onward, sheets.anchor("lessons", "All lessons"), sheets.button("back", "Back"),
            kind="footer",
        )
    )  # fmt: skip


def hints(sitting: Sitting, stage: Stage) -> list[str]:
    """List what may help, with the plainest last."""
    if not isinstance(stage, Do):
        return stage.hints
    failing = [c for c, met in zip(stage.checks, sitting.verdicts(stage), strict=True) if not met]
    presses = [_in_words(sitting.lesson, each) for each in stage.solution]
    way = f"Press Try again, and then: {', '.join(presses)}."
    return [*filter(None, (check.hint for check in failing[:1])), *stage.hints, way]


def glossary(names: list[str] | None = None) -> str:
    entries = library.glossary()
    return sheets.terms(
        (
            name,
            term.meaning,
            {"Where.": term.region, "In Labile.": term.model, "Source.": term.source},
        )
        for name, term in entries.items()
        if names is None or name in names
    )


def _in_words(lesson: Lesson, press: str) -> str:
    name, _, value = press.partition("=")
    return f"set {lesson.dials[name].label} to {value}" if name in lesson.dials else press


def _heading(sitting: Sitting, place: int) -> str:
    phases = [stage.phase for stage in sitting.lesson.stages]
    phase = phases[place] if place < len(phases) else "finished"
    student = sitting.progress.student.strip()
    return sheets.heading(sitting.lesson.title, phase, phases, place, sitting.reached, student)


def _dial(lesson: Lesson, name: str, *, live: bool = False) -> str:
    dial = lesson.dials[name]
    return sheets.dial(name, dial.label, dial.range, dial.step, dial.value, dial.unit, live=live)


def _doing(sitting: Sitting, stage: Do, playing: bool) -> str:
    lesson, labels = sitting.lesson, [check.label for check in stage.checks]
    verdicts = sitting.verdicts(stage)
    checklist = sheets.checklist(zip(labels, verdicts, strict=True))
    if sitting.work(stage).done:
        if not sitting.fits(stage):
            return sheets.note(f"{_CHANGED} It stays done, but your run cannot be shown.", "tip")
        return checklist if all(verdicts) else sheets.note(f"{_CHANGED} It stays done.", "tip")
    dials = dict.fromkeys(n for label in stage.buttons for n in dials_in(lesson.buttons[label]))
    buttons = [sheets.button(f"do:{label}", label, "move", repeats=True) for label in stage.buttons]
    if stage.play:
        buttons.append(sheets.button("play", "Pause" if playing else "Let time run"))
    undo = sheets.button("undo", "Undo", "quiet", repeats=True)
    html = (
        "".join(_dial(lesson, name, live=stage.meter) for name in dials)
        + sheets.line(*buttons)
        + checklist
        + sheets.line(undo, sheets.button("again", "Try again", "quiet"))
    )
    if not sitting.fits(stage):
        html += sheets.note(f"{_CHANGED} Please do it again. Your other answers are kept.", "tip")
    return html


def _labs(sitting: Sitting, stage: Labs) -> str:
    work, met = sitting.work(stage), sitting.is_met(stage)
    last = f"{work.trials[-1][0]:.0f}" if work.trials else ""
    tried = "; ".join("{:.0f} a group: {:.0f} labs".format(*each) for each in work.trials[-6:])
    html = (
        sheets.field("answer", "Subjects in each group", last, locked=met)
        + sheets.checklist([(stage.label, met)])
        + tables.paragraph(tried, "aside", "So far.")
    )
    if work.trials and not met:
        html += sheets.note(labs.shortfall(stage, *work.trials[-1]), "wrong", "Not yet.")
    return html


def _mystery(sitting: Sitting, stage: Mystery, reveals: bool) -> str:
    work = sitting.work(stage)
    if work.answers:
        text, kind = "Your teacher can tell you the true value.", "own"
        if reveals and (verdict := marking.judge(sitting, stage)).right is not None:
            kind, near = ("right", "close") if verdict.right else ("wrong", "not close")
            text = f"The true value is {verdict.expected}, so that is {near} enough."
        return sheets.note(f"{name_html(work.answers[-1])}. {text}", kind, "Your answer:")
    if not sitting.has_same_subject(stage):
        anew = sheets.eraser("new subject", "Erase my experiments, and take a new subject")
        return sheets.note(ANOTHER_SUBJECT, "tip") + sheets.line(anew)
    left = stage.experiments - len(work.trials)
    code = work.code or sitting.progress.code
    return (
        sheets.field(
            "code",
            "Your code: any word, unless your teacher gave you one",
            code,
            locked=bool(work.code),
        )
        + _dial(sitting.lesson, stage.dial)
        + sheets.line(
            sheets.button("experiment", "Run an experiment", "move"),
            f"<small>{count(left, 'experiment')} left</small>",
        )
        + sheets.field("answer", "Your final answer")
    )


def _question(sitting: Sitting, stage: Predict | Observe) -> str:
    answers, met = sitting.work(stage).answers, sitting.is_met(stage)
    last = answers[-1] if answers else None
    if stage.choices:
        form = sheets.choices(stage.choices, last, locked=met)
    else:
        counted = isinstance(stage, Observe) and readings.is_count(stage.read, stage.measure)
        label = f"Your answer, {'as a whole number' if counted else 'from 0 to 1'}"
        form = sheets.field("answer", label, last or "", locked=met)
    if last is not None and stage.choices and last not in stage.choices:
        form += sheets.note(
            f"You answered “{name_html(last)}”. The choices have changed since.", "own"
        )
    if last is None or isinstance(stage, Predict):
        return form
    wrong = sheets.note(f"“{name_html(last)}” is not right. Look again.", "wrong", "Not yet.")
    return form + (sheets.note("", "right", "Right.") if met else wrong)


def _explaining(sitting: Sitting, stage: Explain, place: int) -> str:
    if not (answers := sitting.work(stage).answers):
        return sheets.essay("answer", "In your own words", LONGEST_ANSWER)
    notes = sheets.note(name_html(answers[-1]), "own", "You wrote:")
    for earlier in reversed(sitting.lesson.stages[:place]):
        if isinstance(earlier, Explain):
            break
        if isinstance(earlier, Predict) and (guesses := sitting.work(earlier).answers):
            outcome = f"It turned out: “{earlier.answer}”."
            if marking.judge(sitting, earlier).right:
                outcome = "The run bore that out."
            guess = line_html(f"“{guesses[-1]}”. {outcome}")
            notes = sheets.note(guess, "own", "You predicted") + notes
    return notes + sheets.note(sheets.prose(stage.answer), "right", "One good answer")
