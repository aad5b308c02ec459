"""Put into words what is known of one answer, and of them all."""

from collections import Counter
from collections.abc import Collection, Sequence

from ..core.verdict import CheckResult, Verdict
from .display import Card, State
from .questions import Task
from .runs import CellRun

BY_HAND = "A TA will also look at this answer."
NOT_JUDGED = "Only its form was checked. Whether it is right is settled in grading."
OUTDATED = (
    "It uses something that newer libraries have removed, or soon will, so it may fail in grading."
)
# What the summary says of each state but a pass: for one answer, and for several.
LEFT: dict[State, tuple[str, str]] = {
    "outdated": ("may fail with newer libraries", "may fail with newer libraries"),
    "failed": ("is not right yet", "are not right yet"),
    "waiting": ("is not attempted yet", "are not attempted yet"),
    "fault": ("could not be checked", "could not be checked"),
    "form": (
        "has the right form, and is judged only in grading",
        "have the right form, and are judged only in grading",
    ),
}


def cell_numbers(runs: Sequence[CellRun]) -> str:
    return f"cell{'s' * (len(runs) > 1)} {', '.join(f'[{run.number}]' for run in runs)}"


def by_hand_card(task: Task) -> Card:
    if task.code_by_hand:
        headline = "a TA will look at your code and what it shows. It is not checked here."
    else:
        headline = "to be answered in words, for a TA. This check can't see whether you have."
    return Card(task.name, "by_hand", headline)


def answer_card(
    task: Task, verdict: Verdict, runs: Sequence[CellRun], names: Collection[str], outdated: str
) -> Card:
    """`runs` are those that the answer comes from, and `names` those that it is made of."""
    untouched = verdict.cause == "stub"
    notes: list[str] = []
    for run in runs:
        if not run.crash or (untouched and _tripped_on_the_stub(run, names)):
            continue
        # The error does no harm if it came after the answer, from a line that tries it out.
        if run.unset.intersection(names) or not run.names.intersection(names):
            return _crash_card(task, run)
        notes.append(f"Further down, cell [{run.number}] {run.crash} {run.crash.hint}".strip())
    for run in runs:
        if left_over := sorted(run.dropped.intersection(names) - {verdict.missing_name}):
            headline = f"not judged, because cell [{run.number}] no longer sets `{left_over[0]}`."
            note = (
                "Python still holds its old value, but grading won't. Check the name's spelling, "
                "and run the cell that sets it."
            )
            return Card(task.name, "failed", headline, notes=(note,))
    if untouched:
        note = "Replace the `...` with your answer, run that cell, then run this check again."
        return Card(task.name, "waiting", "not attempted yet.", notes=(note,), routine=note)
    judged = f"Judged as you ran it in {cell_numbers(runs)}."
    notes += [judged] if runs else []
    notes += [BY_HAND] if task.code_by_hand else []
    if not verdict.passed:
        return Card(task.name, "failed", "not right yet.", verdict.checks, tuple(notes))
    if outdated := outdated or next((run.outdated for run in runs if run.outdated), ""):
        headline = "has the right form" if verdict.form_only else "passes these checks here"
        notes = [OUTDATED, outdated, *notes]
        return Card(task.name, "outdated", f"{headline}, but needs a change.", notes=tuple(notes))
    if verdict.form_only:
        headline = f"has the right form. {NOT_JUDGED}"
        return Card(task.name, "form", headline, verdict.checks, tuple(notes), routine=judged)
    if not verdict.checks:
        return Card(task.name, "form", "has no check here, and is judged only in grading.")
    headline = "passes these checks."
    return Card(task.name, "passed", headline, verdict.checks, tuple(notes), routine=judged)


def _tripped_on_the_stub(run: CellRun, names: Collection[str]) -> bool:
    """Whether the cell set the answer to `...`, and given lines below then failed on that."""
    return bool((run.names - run.unset).intersection(names))


def _crash_card(task: Task, run: CellRun) -> Card:
    assert run.crash
    error = CheckResult("Its cell runs.", True, "failed", f"It {run.crash}", run.crash.hint)
    headline = f"not judged, because cell [{run.number}] stopped with an error."
    note = "Mend that cell and run it, then run this check again."
    return Card(task.name, "failed", headline, (error,), (note,))


def summary(tasks: Sequence[Task], cards: Sequence[Card]) -> list[str]:
    """Practice and bonus questions are counted apart, since no one has to do them."""
    lines = []
    for label in ("", "bonus", "practice"):
        states = Counter(
            card.state
            for task, card in zip(tasks, cards, strict=True)
            if task.label == label and not task.written
        )
        # An answer whose form alone was checked can neither pass nor count against the student.
        judged = states.total() - states["form"]
        kind = f"{label} answers".strip()
        parts = [f"{states['passed']} of {judged} {kind} pass these checks"] if judged else []
        for state, (one, several) in LEFT.items():
            if number := states[state]:
                noun = " more" if judged else f" {kind[:-1] if number == 1 else kind}"
                words = one if number == 1 else several
                parts.append(f"{number}{noun if state == 'form' else ''} {words}")
        if parts:
            lines.append(f"{'. '.join(parts)}.")
    if any(not task.written for task in tasks):
        lines.append("Grading also uses other checks.")
    if by_hand := [f"`{task.name}`" for task in tasks if task.written]:
        lines.append(f"Look for yourself that you have answered {', '.join(by_hand)}.")
    return lines
