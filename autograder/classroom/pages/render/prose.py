"""Markdown and HTML, as Jupyter shows them."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from autograder.classroom.pages.render.formulas import formula
from autograder.classroom.pages.render.pictures import picture
from autograder.classroom.pages.render.sanitise import (
    Attachments,
    lift_pictures,
    place_pictures,
    sanitise,
)
from autograder.classroom.pages.render.text import notice, terminal_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_MARKDOWN = 20_000
# Without a <section> around it, a stray <li> could close a list item of the page.
BOX = Markup('<section class="nb-prose">%s</section>')


def markdown(source: str, attachments: Attachments | None = None) -> Markup:
    """Anyone's Markdown, with its tables, formulas, pictures and harmless HTML."""
    source, lifted = lift_pictures(source)
    attachments = {**(attachments or {}), **lifted}
    sanitised = _sanitised_markdown(source) if len(source) <= LONGEST_MARKDOWN else None
    if sanitised is None:
        return as_typed(source, attachments)
    return BOX % place_pictures(sanitised, attachments)


def html_fragment(source: str) -> Markup:
    """Anyone's HTML. Empty if it is too large, or if nothing is left without its scripts."""
    source, lifted = lift_pictures(source)
    sanitised = sanitise(source) or ""
    if "<img" not in sanitised and not Markup(sanitised).striptags():
        return Markup()
    return BOX % place_pictures(sanitised, lifted)


def as_typed(source: str, attachments: Attachments) -> Markup:
    """Markdown that would take too long to lay out, followed by its pictures."""
    source, lifted = lift_pictures(source)
    pictures = Markup().join(
        picture(each, "A picture") for each in {**attachments, **lifted}.values()
    )
    return BOX % (
        notice("This is too long to lay out, so it is shown as it was typed.")
        + terminal_text(source)
        + pictures
    )


@lru_cache(maxsize=1024)
def _sanitised_markdown(source: str) -> str | None:
    """Cached, because most cells are the handout's own."""
    return sanitise(_parser().render(source))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def typeset(tex: str, options: dict[str, Any]) -> str:
        return formula(tex, display=options["display_mode"])

    parser = MarkdownIt("commonmark", {"maxNesting": 12}).enable(["table", "strikethrough"])
    # Without `allow_digits`, "from $5 to $10" stays a sentence about money.
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
        renderer=typeset,
    )
    parser.use(amsmath_plugin, renderer=lambda tex: formula(tex, display=True))
    for cell in ("th_open", "td_open"):
        parser.add_render_rule(cell, _aligned_cell)
    return parser


def _aligned_cell(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """markdown-it aligns a column with a `style`, which sanitising would take away."""
    side = tokens[index].attrs.get("style", "").removeprefix("text-align:")
    return f'<{tokens[index].tag} align="{side}">' if side else f"<{tokens[index].tag}>"
