"""Show verdicts in a notebook. Colours are translucent, so they suit light and dark themes."""

import html
import re
from dataclasses import dataclass
from typing import Literal

from ..core.verdict import CheckResult

State = Literal["passed", "failed", "waiting", "fault"]
LOOKS: dict[State, tuple[str, str]] = {
    "passed": ("✓", "0,158,115"),
    "failed": ("✗", "213,94,0"),
    "waiting": ("○", "128,128,128"),
    "fault": ("!", "204,121,167"),
}
CHECK_SIGNS = {"passed": "✓", "failed": "✗", "skipped": "–"}
CODE = "background:rgba(128,128,128,.18);color:inherit;border-radius:3px;padding:.05em .3em"
HINT = "margin-top:.4em;width:fit-content;padding:.35em .7em;border-radius:4px;background:rgba(86,180,233,.2)"


@dataclass(frozen=True)
class Card:
    question: str
    state: State
    headline: str
    checks: tuple[CheckResult, ...] = ()
    note: str = ""


def _inline(text: str) -> str:
    # A dollar sign in a tag of its own does not start a formula.
    escaped = html.escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", rf'<code style="{CODE}">\1</code>', escaped)


def _row(sign: str, sign_style: str, body: str, style: str = "") -> str:
    """A sign in the margin, and text that wraps clear of it."""
    margin = f'<span style="flex:0 0 1.5em;text-align:center;{sign_style}">{sign}</span>'
    text = f'<div style="min-width:0;overflow-wrap:anywhere">{body}</div>'
    return f'<div style="display:flex;gap:.6em;align-items:start;{style}">{margin}{text}</div>'


def _check_html(check: CheckResult) -> str:
    body = _inline(check.title)
    if check.status == "skipped":
        return _row(CHECK_SIGNS["skipped"], "", body, "margin-top:.35em;opacity:.65")
    if check.status == "failed":
        # On its own, a title such as "Right for small n" would read as praise.
        body = f'<span style="opacity:.75">Check: {body}</span>'
    if check.problem:
        body += f'<div style="margin-top:.2em">{_inline(check.problem)}</div>'
    if check.hint:
        body += f'<div style="{HINT}"><b>Hint:</b> {_inline(check.hint)}</div>'
    sign, colour = LOOKS[check.status]
    return _row(sign, f"color:rgb({colour});font-weight:bold", body, "margin-top:.35em")


def _card_html(card: Card) -> str:
    sign, colour = LOOKS[card.state]
    badge = f"background:rgb({colour});color:white;border-radius:50%;font-weight:bold"
    lines = [_row(sign, badge, f"<b>{html.escape(card.question)}</b>: {_inline(card.headline)}")]
    lines += map(_check_html, card.checks)
    if card.note:
        lines.append(_row("", "", _inline(card.note), "margin-top:.2em;opacity:.8"))
    style = (
        f"border-left:4px solid rgb({colour});background:rgba({colour},.1);border-radius:4px;"
        "padding:.55em .8em;margin:.3em 0;line-height:1.5;max-width:56em"
    )
    return f'<div class="smac-verdict" style="{style}">{"".join(lines)}</div>'


def _card_text(card: Card) -> str:
    lines = [f"{LOOKS[card.state][0]} {card.question}: {card.headline}"]
    for check in card.checks:
        lines.append(f"  {CHECK_SIGNS[check.status]} {check.title}")
        lines += [f"    {check.message}"] if check.message else []
    return "\n".join(lines + ([f"  {card.note}"] if card.note else []))


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `grader.check` returns; Jupyter shows it as HTML."""

    cards: tuple[Card, ...]
    summary: str = ""

    def __repr__(self) -> str:
        return "\n".join([*map(_card_text, self.cards), self.summary]).strip()

    def _repr_html_(self) -> str:
        summary = f'<p style="margin:.6em 0 .3em"><b>{html.escape(self.summary)}</b></p>'
        return "".join(map(_card_html, self.cards)) + (summary if self.summary else "")
