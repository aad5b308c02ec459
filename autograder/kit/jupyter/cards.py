"""Show what is known of each answer. Colours are translucent, to suit light and dark themes."""

import base64
import html
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Literal

from ..checks import Check, checks_in, live_check
from ..verdicts import CheckResult, Verdict
from .runs import CellRun


@dataclass(frozen=True)
class Task:
    """A question, as its student sees it."""

    name: str
    checks: tuple[Check, ...]
    # A TA marks all of it.
    written: bool
    # A TA looks at its code, with or without checks beside.
    code_by_hand: bool = False
    practice: bool = False
    bonus: bool = False
    hint: str = ""
    # A later question that gives one of its variables another value.
    changed_by: str = ""

    @property
    def label(self) -> str:
        return "practice" if self.practice else "bonus" if self.bonus else ""


def read_tasks(module: ModuleType) -> dict[str, Task]:
    checks = [*checks_in(module, public=True), *getattr(module, "FROM_SOLUTION", [])]
    checks += [live_check(name, test) for name, test in getattr(module, "TESTS", {}).items()]

    def table(name: str) -> dict[str, str]:
        # The build leaves out a table that would be empty.
        return getattr(module, name, {})

    return {
        name: Task(
            name,
            tuple(check for check in checks if check.question == name),
            bool(written),
            code_by_hand=name in table("CODE_BY_HAND"),
            practice=name in table("PRACTICE"),
            bonus=name in table("BONUS"),
            hint=table("HINTS").get(name, ""),
            changed_by=table("CHANGED_BY").get(name, ""),
        )
        for name, written in table("IS_WRITTEN").items()
    }


State = Literal[
    "passed", "form", "slow", "outdated", "failed", "waiting", "by_hand", "hint", "fault"
]
LOOKS: dict[State, tuple[str, str]] = {
    "passed": ("✓", "0,158,115"),
    "form": ("◐", "0,114,178"),
    "slow": ("◐", "0,114,178"),
    "outdated": ("△", "191,125,0"),
    "failed": ("✗", "213,94,0"),
    "waiting": ("○", "128,128,128"),
    "by_hand": ("✎", "128,128,128"),
    "hint": ("?", "0,114,178"),
    "fault": ("!", "204,121,167"),
}
CODE = "background:rgba(128,128,128,.18);color:inherit;border-radius:3px;padding:.05em .3em"
PICTURE = "Your results, drawn against the distribution that they should have"
HINT = "margin-top:.4em;width:fit-content;padding:.35em .7em;border-radius:4px;background:rgba(86,180,233,.2)"


@dataclass(frozen=True)
class Card:
    question: str
    state: State
    headline: str
    checks: tuple[CheckResult, ...] = ()
    notes: tuple[str, ...] = ()
    # "practice" or "bonus".
    label: str = ""
    # The one of the notes that asks for no change, so that a list of all answers can leave it out.
    routine: str = ""


def _choose_sign(check: CheckResult, card: Card) -> str:
    """Choose a check's sign. A tick stands only in a card whose answer was judged, and is right so far."""
    if check.status == "passed":
        return "✓" if card.state == "passed" else "•"
    return "✗" if check.status == "failed" else "–"


def _render_text(text: str) -> str:
    # A dollar sign in a tag of its own does not start a formula.
    escaped = html.escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", rf'<code style="{CODE}">\1</code>', escaped)


def _render_row(sign: str, sign_style: str, body: str, style: str = "") -> str:
    """Give a sign in the margin, and text that wraps clear of it."""
    margin = f'<span style="flex:0 0 1.5em;text-align:center;{sign_style}">{sign}</span>'
    text = f'<div style="min-width:0;overflow-wrap:anywhere">{body}</div>'
    return f'<div style="display:flex;gap:.6em;align-items:start;{style}">{margin}{text}</div>'


def _render_check(check: CheckResult, card: Card) -> str:
    body = _render_text(check.title)
    if check.status == "skipped":
        return _render_row(_choose_sign(check, card), "", body, "margin-top:.35em;opacity:.65")
    if check.status == "failed":
        # On its own, a title such as "Right for small n" would read as praise.
        body = f'<span style="opacity:.75">Check: {body}</span>'
    if check.problem:
        body += f'<div style="margin-top:.2em">{_render_text(check.problem)}</div>'
    if check.hint:
        body += f'<div style="{HINT}"><b>Hint:</b> {_render_text(check.hint)}</div>'
    if check.picture:
        # Jupyter strips an <svg> from a notebook that it does not trust, and keeps an <img>.
        address = f"data:image/svg+xml;base64,{base64.b64encode(check.picture.encode()).decode()}"
        body += f'<img src="{address}" alt="{PICTURE}" style="display:block;margin-top:.5em">'
    colour = LOOKS["failed" if check.status == "failed" else card.state][1]
    style = f"color:rgb({colour});font-weight:bold" if _choose_sign(check, card) != "•" else ""
    return _render_row(_choose_sign(check, card), style, body, "margin-top:.35em")


def _write_headline(card: Card) -> str:
    return f"{card.headline} ({card.label})" if card.label else card.headline


def _render_card(card: Card) -> str:
    sign, colour = LOOKS[card.state]
    badge = f"background:rgb({colour});color:white;border-radius:50%;font-weight:bold"
    lines = [
        _render_row(
            sign,
            badge,
            f"<b>{html.escape(card.question)}</b>: {_render_text(_write_headline(card))}",
        )
    ]
    lines += [_render_check(check, card) for check in card.checks]
    faint = "" if card.state == "outdated" else ";opacity:.8"
    for note in card.notes:
        lines.append(
            _render_row("", "", _render_text(note), f"margin-top:.2em;white-space:pre-wrap{faint}")
        )
    style = (
        f"border-left:4px solid rgb({colour});background:rgba({colour},.1);border-radius:4px;"
        "padding:.55em .8em;margin:.3em 0;line-height:1.5;max-width:56em"
    )
    return f'<div class="smac-verdict" style="{style}">{"".join(lines)}</div>'


def _write_card(card: Card) -> str:
    # Grading reads this line in a saved notebook, to see whether the answer passed for the student.
    lines = [f"{LOOKS[card.state][0]} {card.question}: {_write_headline(card)}"]
    for check in card.checks:
        lines.append(f"  {_choose_sign(check, card)} {check.title}")
        lines += [f"    {check.message}"] if check.message else []
    return "\n".join(lines + [f"  {note}" for note in card.notes])


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `grader.check` returns; Jupyter shows it as HTML."""

    cards: tuple[Card, ...]
    summary: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([*map(_write_card, self.cards), *self.summary]).strip()

    def _repr_html_(self) -> str:
        lines = [
            f'<p style="margin:.5em 0 .3em"><b>{_render_text(x)}</b></p>' for x in self.summary
        ]
        return "".join([*map(_render_card, self.cards), *lines])


@dataclass(frozen=True, repr=False)
class RequestedHint:
    """What `grader.hint` returns. Jupyter renders its Markdown as it does a text cell's."""

    question: str
    markdown: str

    def __repr__(self) -> str:
        return f"A hint for {self.question}:\n{self.markdown}"

    def _repr_markdown_(self) -> str:
        lines = [f"**A hint for `{self.question}`**", "", *self.markdown.splitlines()]
        return "\n".join(f"> {line}" for line in lines)


BY_HAND = "A TA will also look at this answer."
NOT_JUDGED = "Only its form was checked. Whether it is right is settled in grading."
TOO_SLOW = "If it ends, it may well be right: grading allows it more time."
OUTDATED = (
    "It uses something that newer libraries have removed, or soon will, so it may fail in grading."
)
# What the summary says of the answers in each state but a pass.
LEFT: dict[State, str] = {
    "outdated": "may fail with newer libraries",
    "failed": "{is} not right yet",
    "waiting": "{is} not attempted yet",
    "slow": "{is} too slow to check here",
    "fault": "could not be checked",
    "form": "{has} the right form, and {is} judged only in grading",
}
SINGULAR, PLURAL = {"is": "is", "has": "has"}, {"is": "are", "has": "have"}


def name_cells(runs: Sequence[CellRun]) -> str:
    return f"cell{'s' * (len(runs) > 1)} {', '.join(f'[{run.number}]' for run in runs)}"


def make_by_hand_card(task: Task) -> Card:
    if task.code_by_hand:
        headline = "a TA will look at your code and what it shows. It is not checked here."
    else:
        headline = "to be answered in words, for a TA. This check can't see whether you have."
    return Card(task.name, "by_hand", headline)


def make_answer_card(
    task: Task,
    verdict: Verdict,
    runs: Sequence[CellRun],
    names: Collection[str],
    outdated: str,
    is_slow: bool,
) -> Card:
    """`runs` are those that the answer comes from, and `names` those that it is made of."""
    untouched = verdict.cause == "stub"
    notes: list[str] = []
    for run in runs:
        if not run.crash or (untouched and _tripped_on_the_stub(run, names)):
            continue
        # The error does no harm if it came after the answer, from a line that tries it out.
        if run.unset.intersection(names) or not run.names.intersection(names):
            return _make_crash_card(task, run)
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
    judged = f"Judged as you ran it in {name_cells(runs)}."
    notes += [judged] if runs else []
    notes += [BY_HAND] if task.code_by_hand else []
    failed = [check for check in verdict.checks if check.status == "failed"]
    if (is_slow and len(failed) == 1) or (verdict.passed and verdict.few_draws):
        said = [check.message for check in failed] or verdict.few_draws[-1:]
        return Card(task.name, "slow", "too slow to check here.", notes=(*said, TOO_SLOW, *notes))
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


def _make_crash_card(task: Task, run: CellRun) -> Card:
    assert run.crash
    error = CheckResult("Its cell runs.", True, "failed", f"It {run.crash}", run.crash.hint)
    headline = f"not judged, because cell [{run.number}] stopped with an error."
    note = "Mend that cell and run it, then run this check again."
    return Card(task.name, "failed", headline, (error,), (note,))


def summarise_cards(tasks: Sequence[Task], cards: Sequence[Card]) -> list[str]:
    """Count the answers by state. Practice and bonus questions are counted apart."""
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
        for state, phrase in LEFT.items():
            if number := states[state]:
                noun = " more" if judged else f" {kind[:-1] if number == 1 else kind}"
                words = phrase.format_map(SINGULAR if number == 1 else PLURAL)
                parts.append(f"{number}{noun if state == 'form' else ''} {words}")
        if parts:
            lines.append(f"{'. '.join(parts)}.")
    if any(not task.written for task in tasks):
        lines.append("Grading also uses other checks.")
    if by_hand := [f"`{task.name}`" for task in tasks if task.written]:
        lines.append(f"Look for yourself that you have answered {', '.join(by_hand)}.")
    return lines
