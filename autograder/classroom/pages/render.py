"""Render notebooks, cells and Markdown as HTML. Every page goes through this module.

What it returns runs nothing, loads nothing and stays inside its own box, whoever wrote the input.
Its styles are in `templates/notebook.css`, and it writes no `style` attribute. A box that may
scroll has a `tabindex`, so that it can be scrolled by keyboard.
"""

import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from html import unescape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote
from xml.etree.ElementTree import tostring

import nh3
from markupsafe import Markup, escape

from autograder.grading.result import CellResult, Output

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


# Text and Python source

LONGEST_SHOWN = 100_000
# Highlighting is slow, and on some odd text far worse than linear.
LONGEST_HIGHLIGHTED = 5_000
# A terminal's control sequences. The group holds the codes of one that sets a colour.
CONTROL = re.compile(r"\x1b(?:\[([\d;]{0,40})m|\[[0-?]{0,40}[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|)")
# These codes take a colour outside the basic eight as their arguments.
EXTENDED_COLOUR = re.compile(r"(?<!\d)([34]8);(?:5;\d+|2;\d+;\d+;\d+)")


def notice(words: str) -> Markup:
    """Say what is missing from a page. Sanitised HTML has no classes, so it can't pass for this."""
    return Markup('<span class="nb-notice">%s</span>') % words


def with_code(text: str) -> Markup:
    """Text in which `backticks` become code."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        pieces[-2:] = ["`".join(pieces[-2:])]
    return Markup().join(
        Markup("<code>%s</code>") % piece if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def terminal_text(text: str) -> Markup:
    """Printed text with its colours. A carriage return starts its line again, as in a progress bar."""
    shown = text[:LONGEST_SHOWN]
    if "\r" in shown:
        shown = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in shown.split("\n"))
    first, *rest = CONTROL.split(shown.rstrip("\n"))
    pieces, colour, bold = [escape(first)], "", ""
    for codes, piece in zip(rest[::2], rest[1::2], strict=True):
        if codes is not None:
            for code in (
                int(digits or 0) for digits in EXTENDED_COLOUR.sub(r"\1", codes).split(";")
            ):
                if code in (0, 38, 39):
                    colour = ""
                elif 30 <= code <= 37 or 90 <= code <= 97:
                    colour = f"ansi-{code % 10}"
                if code in (0, 1, 22):
                    bold = "ansi-bold" if code == 1 else ""
        style = f"{colour} {bold}".strip()
        if piece:
            pieces.append(
                Markup('<span class="%s">%s</span>') % (style, piece) if style else escape(piece)
            )
    # A browser drops the first newline after <pre>, which would otherwise be the text's own.
    return Markup('<pre tabindex="0">\n%s</pre>') % Markup().join(pieces) + _rest_of(text)


def python_source(source: str, *, highlight: bool = True) -> Markup:
    """Python with one `line` element to a line, for the style sheet to number."""
    if highlight and len(source) <= LONGEST_HIGHLIGHTED:
        return _highlighted(source)
    return _numbered(escape(source[:LONGEST_SHOWN])) + _rest_of(source)


@lru_cache(maxsize=1024)
def _highlighted(source: str) -> Markup:
    """Highlight Python. The result is cached, because most cells are the handout's own."""
    lexer, formatter = _pygments()
    from pygments import highlight

    return _numbered(highlight(source, lexer, formatter))


@cache
def _pygments() -> tuple[Any, Any]:
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return PythonLexer(stripnl=False), HtmlFormatter[str](nowrap=True)


def _numbered(html: str) -> Markup:
    lines = "".join(
        f'<span class="line">{line}\n</span>' for line in str(html).rstrip("\n").split("\n")
    )
    return Markup(f'<pre class="source" tabindex="0">{lines}</pre>')


def _rest_of(text: str) -> Markup:
    more = len(text) - LONGEST_SHOWN
    return notice(f"Cut short: {more:,} more characters are not shown.") if more > 0 else Markup()


# Pictures

SVG = "image/svg+xml"
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", SVG)
LARGEST_PICTURE = 8 * 2**20
SVG_TEXT = re.compile(r"(?<=>)[^<>]+(?=<)")
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


def picture(bundle: Mapping[str, str], alt: str, width: str = "") -> Markup:
    """The bundle's picture, or nothing. SVG in an <img> can run no script and load no file."""
    kind = next((kind for kind in PICTURE_TYPES if bundle.get(kind)), None)
    if kind is None:
        return Markup()
    data = bundle[kind]
    if len(data) > LARGEST_PICTURE:
        return notice("This picture is too large to show.")
    if kind == SVG and "<" in data:
        if "xmlns=" not in data:
            data = data.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        data = b64encode(data.strip().encode(errors="replace")).decode()
    elif not BASE64.fullmatch(data):
        return notice("This picture is damaged, and can't be shown.")
    size = Markup(' width="%s"') % width if width else ""
    return Markup('<img src="data:%s;base64,%s" alt="%s"%s>') % (kind, Markup(data), alt, size)


def svg_picture(svg: str, alt: str = "A plot") -> Markup:
    """Show a check's plot. The words in it, which are its title and labels, end its alt text."""
    labels = [unescape(text) for text in SVG_TEXT.findall(svg) if re.search(r"[a-zA-Z]{2}", text)]
    return picture({SVG: svg}, ". ".join([alt, *labels]))


# Formulas

LONGEST_FORMULA = 2_000
# A few lines of these can expand without bound.
EXPANDING = re.compile(
    r"\\(?:def|sideset|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])"
)
# The converter lays out `align*` as a table, and knows none of these by their own names.
ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|multline)\*?\}")
WRAPPER = re.compile(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber")


@lru_cache(maxsize=1024)
def formula(tex: str, *, display: bool) -> str:
    """MathML that is not yet sanitised. A formula that can't be typeset is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    typed = f"<code>{escape(f'$${tex}$$' if display else f'${tex}$')}</code>"
    if len(tex) > LONGEST_FORMULA or EXPANDING.search(tex):
        return typed
    tex = ALIGNED.sub(r"\\\1{align*}", WRAPPER.sub("", tex))
    try:
        element = convert_to_element(tex, display="block" if display else "inline")
        # The converter's own `convert` unescapes everything, so `\text{a<b}` would open a tag.
        return tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    except Exception:  # Its errors share no base class.
        return typed


# Safe HTML: no script, style, class, id or form, and no address that loads

Attachments = Mapping[str, Mapping[str, str]]

LONGEST_HTML = 200_000
# Parsing takes time in the square of the depth, and opens unclosed tags again in every paragraph.
MOST_TAGS = 6_000
MOST_REOPENED = 60_000
REOPENED = re.compile(r"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/]", re.I)

TAGS = """a b blockquote br caption center code dd del details div dl dt em figcaption figure h1 h2
h3 h4 h5 h6 hr i img ins kbd li mark ol p pre s samp small span strike strong sub summary sup table
tbody td tfoot th thead tr tt u ul var"""
MATH_TAGS = """math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow
ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
MATH_ATTRIBUTES = """accent accentunder columnalign display displaystyle fence form largeop
linethickness lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel
separator stretchy width"""
SHORT_VALUE = re.compile(r"[\w.%+ -]{1,16}")
DATA_ADDRESS = re.compile(r"data:(image/[\w+.-]{1,20});(?:[\w=-]{1,20};)?base64,([\w+/=%]+)")
# In sanitised HTML every value is quoted, and only an <img> has values that may hold a `<`.
IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')


def lift_pictures(source: str) -> tuple[str, Attachments]:
    """Turn `data:` addresses into attachments, so that no parser has to read their megabytes."""
    lifted: dict[str, dict[str, str]] = {}

    def lift(match: re.Match[str]) -> str:
        name = f"pasted-picture-{len(lifted) + 1}"
        lifted[name] = {match[1].replace("jpg", "jpeg"): unquote(match[2])}
        return f"attachment:{name}"

    return DATA_ADDRESS.sub(lift, source), lifted


def sanitise(html: str) -> str | None:
    """Safe HTML whose pictures are still to be placed, or None if it is too large or tangled."""
    html = html.encode(errors="replace").decode()
    # Some broken HTML parses differently a second time, and could then close the page's own tags.
    for _ in range(3):
        tags = html.count("<")
        if len(html) > LONGEST_HTML or tags > MOST_TAGS:
            return None
        if tags * len(REOPENED.findall(html)) > MOST_REOPENED:
            return None
        html, before = _cleaner().clean(html), html
        if html == before:
            return html
    return None


def place_pictures(sanitised: str, attachments: Attachments) -> Markup:
    """Fill each <img> from the attachments, or say why it is missing."""
    # Using one attachment many times must not multiply the page's size.
    room = (
        min(
            2 * sum(len(data) for pasted in attachments.values() for data in pasted.values()),
            2 * LARGEST_PICTURE,
        )
        + 10_000
    )

    def place(match: re.Match[str]) -> str:
        nonlocal room
        given = {key: unescape(value) for key, value in re.findall(r'(\w+)="([^"]*)"', match[1])}
        address = unquote(given.get("src", ""))
        bundle = attachments.get(address.removeprefix("attachment:"), {})
        shown = (
            picture(bundle, given.get("alt") or "A picture", given.get("width", ""))
            if room > 0
            else notice("Cut short: there is no room for this picture.")
        )
        room -= len(shown)
        return shown or notice(
            f"A picture that is not saved in the notebook is not shown: {address[:200]}"
        )

    return Markup(IMAGE.sub(place, sanitised))


@cache
def _cleaner() -> nh3.Cleaner:
    cell = {"colspan", "rowspan", "align"}
    return nh3.Cleaner(
        tags={*TAGS.split(), *MATH_TAGS.split()},
        clean_content_tags={"script", "style"},
        attributes={
            **{tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
            **{
                "*": set(),
                "a": {"href"},
                "img": {"src", "alt", "width"},
                "ol": {"start"},
                "td": cell,
                "th": cell,
            },
        },
        attribute_filter=_allowed_value,
        url_schemes={"http", "https", "attachment"},
    )


def _allowed_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href":
        is_elsewhere = value.startswith(("https://", "http://"))
        return quote(value, safe="%/:?#@!$&*+,;=()") if is_elsewhere else None
    if attribute in ("src", "alt", "rel"):
        return value
    return value if SHORT_VALUE.fullmatch(value) else None


# Markdown

LONGEST_MARKDOWN = 20_000


def markdown(source: str, attachments: Attachments | None = None) -> Markup:
    """Anyone's Markdown, with its tables, formulas, pictures and harmless HTML."""
    source, lifted = lift_pictures(source)
    attachments = {**(attachments or {}), **lifted}
    sanitised = _sanitised_markdown(source) if len(source) <= LONGEST_MARKDOWN else None
    if sanitised is None:
        return as_typed(source, attachments)
    return _box(place_pictures(sanitised, attachments))


def html_fragment(source: str) -> Markup:
    """Anyone's HTML. Empty if it is too large, or if nothing is left without its scripts."""
    source, lifted = lift_pictures(source)
    sanitised = sanitise(source) or ""
    if "<img" not in sanitised and not Markup(sanitised).striptags():
        return Markup()
    return _box(place_pictures(sanitised, lifted))


def as_typed(source: str, attachments: Attachments) -> Markup:
    """Markdown that would take too long to lay out, followed by its pictures."""
    source, lifted = lift_pictures(source)
    pictures = Markup().join(
        picture(bundle, "A picture") for bundle in {**attachments, **lifted}.values()
    )
    return _box(
        notice("This is too long to lay out, so it is shown as it was typed.")
        + terminal_text(source)
        + pictures
    )


def _box(html: Markup) -> Markup:
    """Wrap HTML in a <section>, without which a stray <li> could close a list item of the page."""
    focusable = Markup(' tabindex="0"') if "<table" in html or "<math" in html else ""
    return Markup('<section class="nb-prose"%s>%s</section>') % (focusable, html)


@lru_cache(maxsize=1024)
def _sanitised_markdown(source: str) -> str | None:
    """Turn Markdown into safe HTML. The result is cached, because most cells are the handout's own."""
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
    """Open a table's cell with `align`, in place of a `style` that sanitising would take away."""
    side = tokens[index].attrs.get("style", "").removeprefix("text-align:")
    return f'<{tokens[index].tag} align="{side}">' if side else f"<{tokens[index].tag}>"


# Cells and notebooks

MOST_CELLS = 2_000
# Characters of a student's own Markdown and code that one call lays out. The rest is plain text.
MOST_LAID_OUT = 100_000
# HTML is this many times quicker to lay out than Markdown or code.
HTML_DISCOUNT = 4
OUTPUT_NOTES = {"saved": "This was saved in the notebook. It is not from the grader's run."}
CELL = Markup('<section class="nb-cell%s"%s>%s</section>')


@dataclass
class Allowance:
    """What is left to spend on laying out, so that no notebook holds up a page."""

    characters: int = MOST_LAID_OUT

    def covers(self, characters: int) -> bool:
        if characters > self.characters:
            return False
        self.characters -= characters
        return True


def notebook(
    cells: Sequence[CellResult], marked: Collection[int] = (), label: str = "The answer"
) -> Markup:
    """All cells. Each has the id `cell-INDEX`; the `marked` ones stand out, under `#answer`."""
    allowance, first, pieces = Allowance(), min(marked, default=None), []
    for index, cell in enumerate(cells):
        if index in marked or (
            index < MOST_CELLS and (cell.source.strip() or cell.outputs or cell.errors)
        ):
            heading = (
                Markup('<p class="nb-label" id="answer">%s</p>') % label
                if index == first
                else Markup()
            )
            kind = (" nb-code" if cell.is_code else "") + (" nb-marked" if index in marked else "")
            pieces.append(
                CELL % (kind, Markup(' id="cell-%d"') % index, heading + _inside(cell, allowance))
            )
    if len(cells) > MOST_CELLS:
        pieces.append(
            notice(f"Cut short: only the first {MOST_CELLS:,} of {len(cells):,} cells are shown.")
        )
    return Markup().join(pieces)


def some_cells(cells: Iterable[CellResult], allowance: Allowance | None = None) -> Markup:
    """Cells without ids, such as an answer's, to stand anywhere on a page."""
    allowance = allowance or Allowance()
    return Markup().join(
        CELL % (" nb-code" if cell.is_code else "", "", _inside(cell, allowance)) for cell in cells
    )


def _inside(cell: CellResult, allowance: Allowance) -> Markup:
    if not cell.is_code:
        return _prose(cell, allowance) + Markup().join(map(notice, cell.errors))
    handed_out = " · as handed out" if cell.unchanged else ""
    pieces = [
        Markup('<p class="nb-number">Cell %d%s</p>') % (cell.number, handed_out),
        python_source(cell.source, highlight=cell.unchanged or allowance.covers(len(cell.source))),
    ]
    box = Markup('<div class="nb-output nb-%s">%s</div>')
    for output in cell.outputs:
        if output.kind in OUTPUT_NOTES:
            pieces.append(notice(OUTPUT_NOTES[output.kind]))
        # `errors` says the same as an error's output, in plainer words.
        if not (output.kind == "error" and cell.errors):
            pieces.append(box % (output.kind, _output(output, cell.number, allowance)))
        if output.cut:
            pieces.append(notice("Cut short: the rest is past the output limit."))
    pieces += [box % ("error", Markup("<pre>%s</pre>") % with_code(error)) for error in cell.errors]
    return Markup().join(pieces)


def _prose(cell: CellResult, allowance: Allowance) -> Markup:
    if not cell.source.strip():
        return Markup() if cell.errors else notice("This cell is empty.")
    if cell.unchanged or allowance.covers(len(lift_pictures(cell.source)[0])):
        return markdown(cell.source, cell.attachments)
    return as_typed(cell.source, cell.attachments)


def _output(output: Output, number: int, allowance: Allowance) -> Markup:
    """The richest form that can be shown with no script."""
    data = output.data
    html = data.get("text/html", "")
    if (
        html
        and allowance.covers(len(lift_pictures(html)[0]) // HTML_DISCOUNT)
        and (shown := html_fragment(html))
    ):
        return shown
    for kind in ("text/markdown", "text/latex"):
        if data.get(kind):
            return (
                markdown(data[kind])
                if allowance.covers(len(data[kind]))
                else as_typed(data[kind], {})
            )
    if shown := picture(data, data.get("text/alt") or f"A picture from cell {number}"):
        return shown
    shown = terminal_text(data["text/plain"]) if data.get("text/plain") else Markup()
    if data.keys() - {"text/plain", "text/alt"}:
        shown += notice(
            "The full form of this output is too large or needs a script, so it is not shown."
        )
    return shown
