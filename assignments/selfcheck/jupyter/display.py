"""Show verdicts in a notebook. Colours are translucent, so they suit light and dark themes."""

import base64
import html
import re
from dataclasses import dataclass
from typing import Literal

from ..core.verdict import CheckResult

State = Literal["passed", "form", "outdated", "failed", "waiting", "by_hand", "hint", "fault"]
LOOKS: dict[State, tuple[str, str]] = {
    "passed": ("✓", "0,158,115"),
    "form": ("◐", "0,114,178"),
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


def _sign(check: CheckResult, card: Card) -> str:
    """A tick stands only in a card whose answer was judged, and is right so far."""
    if check.status == "passed":
        return "✓" if card.state == "passed" else "•"
    return "✗" if check.status == "failed" else "–"


def _inline(text: str) -> str:
    # A dollar sign in a tag of its own does not start a formula.
    escaped = html.escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", rf'<code style="{CODE}">\1</code>', escaped)


def _row(sign: str, sign_style: str, body: str, style: str = "") -> str:
    """A sign in the margin, and text that wraps clear of it."""
    margin = f'<span style="flex:0 0 1.5em;text-align:center;{sign_style}">{sign}</span>'
    text = f'<div style="min-width:0;overflow-wrap:anywhere">{body}</div>'
    return f'<div style="display:flex;gap:.6em;align-items:start;{style}">{margin}{text}</div>'


def _check_html(check: CheckResult, card: Card) -> str:
    body = _inline(check.title)
    if check.status == "skipped":
        return _row(_sign(check, card), "", body, "margin-top:.35em;opacity:.65")
    if check.status == "failed":
        # On its own, a title such as "Right for small n" would read as praise.
        body = f'<span style="opacity:.75">Check: {body}</span>'
    if check.problem:
        body += f'<div style="margin-top:.2em">{_inline(check.problem)}</div>'
    if check.hint:
        body += f'<div style="{HINT}"><b>Hint:</b> {_inline(check.hint)}</div>'
    if check.picture:
        # Jupyter strips an <svg> from a notebook that it does not trust, and keeps an <img>.
        address = f"data:image/svg+xml;base64,{base64.b64encode(check.picture.encode()).decode()}"
        body += f'<img src="{address}" alt="{PICTURE}" style="display:block;margin-top:.5em">'
    colour = LOOKS["failed" if check.status == "failed" else card.state][1]
    style = f"color:rgb({colour});font-weight:bold" if _sign(check, card) != "•" else ""
    return _row(_sign(check, card), style, body, "margin-top:.35em")


def _headline(card: Card) -> str:
    return f"{card.headline} ({card.label})" if card.label else card.headline


def _card_html(card: Card) -> str:
    sign, colour = LOOKS[card.state]
    badge = f"background:rgb({colour});color:white;border-radius:50%;font-weight:bold"
    lines = [_row(sign, badge, f"<b>{html.escape(card.question)}</b>: {_inline(_headline(card))}")]
    lines += [_check_html(check, card) for check in card.checks]
    faint = "" if card.state == "outdated" else ";opacity:.8"
    for note in card.notes:
        lines.append(_row("", "", _inline(note), f"margin-top:.2em;white-space:pre-wrap{faint}"))
    style = (
        f"border-left:4px solid rgb({colour});background:rgba({colour},.1);border-radius:4px;"
        "padding:.55em .8em;margin:.3em 0;line-height:1.5;max-width:56em"
    )
    return f'<div class="smac-verdict" style="{style}">{"".join(lines)}</div>'


def _card_text(card: Card) -> str:
    # Grading reads this line in a saved notebook, to see whether the answer passed for the student.
    lines = [f"{LOOKS[card.state][0]} {card.question}: {_headline(card)}"]
    for check in card.checks:
        lines.append(f"  {_sign(check, card)} {check.title}")
        lines += [f"    {check.message}"] if check.message else []
    return "\n".join(lines + [f"  {note}" for note in card.notes])


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `grader.check` returns; Jupyter shows it as HTML."""

    cards: tuple[Card, ...]
    summary: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join([*map(_card_text, self.cards), *self.summary]).strip()

    def _repr_html_(self) -> str:
        lines = [f'<p style="margin:.5em 0 .3em"><b>{_inline(x)}</b></p>' for x in self.summary]
        return "".join([*map(_card_html, self.cards), *lines])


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
