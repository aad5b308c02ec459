"""Render HTML: notebooks, cells and Markdown, and the templates that make pages of them.

What it makes of anyone's text runs nothing, loads nothing and stays inside its own box.
Its styles are in `templates/notebook.css`, and it writes no `style` attribute. A box that may
scroll has a `tabindex`, so that it can be scrolled by keyboard.
"""

import re
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote
from xml.etree.ElementTree import tostring

import nh3
import pygments
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.classroom.gradebook.records import WHY, format_number
from autograder.classroom.gradebook.times import show_time
from autograder.course.question import Question
from autograder.disk import replacing
from autograder.grading.result import CellResult, MimeBundle

# Text and Python source

LONGEST_SHOWN = 100_000
# Highlighting is slow, and on some odd text far worse than linear.
LONGEST_HIGHLIGHTED = 5_000
LEXER, FORMATTER = PythonLexer(stripnl=False), HtmlFormatter[str](nowrap=True)
# A terminal's control sequences. The group holds the codes of one that sets a basic colour.
CONTROL = re.compile(
    r"\x1b(?:\[((?:0?[01];)?[39][0-7]|1)m|\[[0-?]{0,40}[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|)"
)


def notice(words: str) -> Markup:
    """Say what is missing from a page. Sanitised HTML has no classes, so it can't pass for this."""
    return Markup('<span class="nb-notice">%s</span>') % words


def with_code(text: str) -> Markup:
    """Render text in which `backticks` become code."""
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


def terminal_text(text: str) -> Markup:
    """Render printed text. A carriage return starts its line again, as in a progress bar."""
    lines = text[:LONGEST_SHOWN].rstrip("\n").split("\n")
    first, *rest = CONTROL.split("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))
    pieces = [first]
    for codes, piece in zip(rest[::2], rest[1::2], strict=True):
        style = " ".join(f"ansi-{code}" for code in re.findall(r"[1-9]\d?", codes or ""))
        pieces.append(Markup('<span class="%s">%s</span>') % (style, piece) if style else piece)
    # A browser drops the first newline after <pre>, which would otherwise be the text's own.
    return Markup('<pre tabindex="0">\n%s</pre>') % Markup().join(pieces) + _note_rest(text)


@lru_cache(maxsize=1024)
def python_source(source: str, *, plain: bool = False) -> Markup:
    """Render Python with an element for each line. It is cached, as most cells are the handout's."""
    if plain or len(source) > LONGEST_HIGHLIGHTED:
        html = str(escape(source[:LONGEST_SHOWN]))
    else:
        html = pygments.highlight(source, LEXER, FORMATTER)
    lines = "".join(f'<span class="line">{line}\n</span>' for line in html.rstrip("\n").split("\n"))
    return Markup(f'<pre class="source" tabindex="0">{lines}</pre>') + _note_rest(source)


def _note_rest(text: str) -> Markup:
    more = len(text) - LONGEST_SHOWN
    return notice(f"Cut short: {more:,} more characters are not shown.") if more > 0 else Markup()


# Pictures

SVG = "image/svg+xml"
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", SVG)
LARGEST_PICTURE = 8 * 2**20
SVG_TEXT = re.compile(r"(?<=>)[^<>]+(?=<)")
DATA_ADDRESS = re.compile(r"data:(image/[\w+.-]{1,20});(?:[\w=-]{1,20};)?base64,([\w+/=%]+)")
# In sanitised HTML every value is quoted, and only an <img> has values that may hold a `<`.
IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')
Pictures = dict[str, MimeBundle]


def picture(bundle: MimeBundle, alt: str, width: str = "") -> Markup:
    """Render the bundle's picture, if any. SVG in an <img> can run no script and load no file."""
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
    size = Markup(' width="%s"') % width if width else ""
    return Markup('<img src="data:%s;base64,%s" alt="%s"%s>') % (kind, data, alt, size)


def svg_picture(svg: str, alt: str = "A plot") -> Markup:
    """Show a check's plot. The words in it, which are its title and labels, end its alt text."""
    labels = [unescape(text) for text in SVG_TEXT.findall(svg) if re.search(r"[a-zA-Z]{2}", text)]
    return picture({SVG: svg}, ". ".join([alt, *labels]))


def lift_pictures(source: str) -> tuple[str, Pictures]:
    """Turn `data:` addresses into attachments, so that no parser has to read their megabytes."""
    lifted: Pictures = {}

    def lift(match: re.Match[str]) -> str:
        name = f"pasted-picture-{len(lifted) + 1}"
        lifted[name] = {match[1].replace("jpg", "jpeg"): unquote(match[2])}
        return f"attachment:{name}"

    return DATA_ADDRESS.sub(lift, source), lifted


def _place_pictures(sanitised: str, pictures: Pictures) -> Markup:
    """Fill each <img>, or say why it is missing. A picture shows once, so no page can balloon."""
    unused = dict(pictures)

    def place(match: re.Match[str]) -> str:
        given = {key: unescape(value) for key, value in re.findall(r'(\w+)="([^"]*)"', match[1])}
        name = unquote(given.get("src", "")).removeprefix("attachment:")
        if name in pictures and name not in unused:
            return notice("The same picture as above.")
        alt, width = given.get("alt") or "A picture", given.get("width", "")
        missing = f"A picture that is not saved in the notebook is not shown: {name[:200]}"
        return picture(unused.pop(name, {}), alt, width) or notice(missing)

    return Markup(IMAGE.sub(place, sanitised))


# Safe HTML: no script, style, class, id or form, and no address that loads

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


def _filter_value(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "href":
        is_elsewhere = value.startswith(("https://", "http://"))
        return quote(value, safe="%/:?#@!$&*+,;=()") if is_elsewhere else None
    is_safe = attribute in ("src", "alt", "rel") or re.fullmatch(r"[\w.%+ -]{1,16}", value)
    return value if is_safe else None


CLEANER = nh3.Cleaner(
    tags={*TAGS.split(), *MATH_TAGS.split()},
    clean_content_tags={"script", "style"},
    attributes={"*": set(), "a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
    | {tag: {"colspan", "rowspan", "align"} for tag in ("td", "th")}
    | {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()},
    attribute_filter=_filter_value,
    url_schemes={"http", "https", "attachment"},
)


def _sanitise(html: str) -> str | None:
    """Give safe HTML whose pictures are still to be placed, or None if it is too large or tangled."""
    html = html.encode(errors="replace").decode()
    # Some broken HTML parses differently a second time, and could then close the page's own tags.
    for _ in range(3):
        tags = html.count("<")
        is_large = len(html) > LONGEST_HTML or tags > MOST_TAGS
        if is_large or tags * len(REOPENED.findall(html)) > MOST_REOPENED:
            break
        html, before = CLEANER.clean(html), html
        if html == before:
            return html
    return None


def html_fragment(source: str) -> Markup:
    """Render anyone's HTML. It is empty if it is too large, or nothing is left without its scripts."""
    source, pictures = lift_pictures(source)
    sanitised = _sanitise(source) or ""
    if "<img" not in sanitised and not Markup(sanitised).striptags():
        return Markup()
    return _box(_place_pictures(sanitised, pictures))


def _box(html: Markup) -> Markup:
    """Wrap HTML in a <section>, without which a stray <li> could close a list item of the page."""
    focusable = Markup(' tabindex="0"') if "<table" in html or "<math" in html else ""
    return Markup('<section class="nb-prose"%s>%s</section>') % (focusable, html)


# Markdown and its formulas

LONGEST_MARKDOWN = 20_000
LONGEST_FORMULA = 2_000
# A few lines of these can expand without bound.
EXPANDING = re.compile(
    r"\\(?:def|sideset|(?:re)?new(?:command|environment)|DeclareMathOperator)(?![a-zA-Z])"
)
# The converter lays out `align*` as a table, and knows none of these by their own names.
ALIGNED = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered|multline)\*?\}")
WRAPPER = re.compile(r"\\(?:begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber")


def _typeset(tex: str, options: Mapping[str, bool] | None = None) -> str:
    """Give MathML that is not yet sanitised. A formula that can't be typeset is shown as typed."""
    is_block = options["display_mode"] if options else True
    typed = f"<code>{escape(f'$${tex}$$' if is_block else f'${tex}$')}</code>"
    if len(tex) > LONGEST_FORMULA or EXPANDING.search(tex):
        return typed
    tex = ALIGNED.sub(r"\\\1{align*}", WRAPPER.sub("", tex))
    try:
        element = convert_to_element(tex, display="block" if is_block else "inline")
        # The converter's own `convert` unescapes everything, so `\text{a<b}` would open a tag.
        return tostring(element, encoding="unicode").replace("&amp;#x", "&#x")
    except Exception:  # Its errors share no base class.
        return typed


PARSER = MarkdownIt("commonmark", {"maxNesting": 12}).enable(["table", "strikethrough"])
PARSER.use(amsmath_plugin, renderer=_typeset)
# Without `allow_digits`, "from $5 to $10" stays a sentence about money.
PARSER.use(
    dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_typeset
)


@lru_cache(maxsize=1024)
def _lay_out(source: str) -> str | None:
    """Turn Markdown into safe HTML. It is cached, as most cells are the handout's."""
    # Sanitising would take a table's alignment away with its style.
    return _sanitise(PARSER.render(source).replace(' style="text-align:', ' align="'))


def markdown(source: str, attachments: Pictures | None = None, *, plain: bool = False) -> Markup:
    """Render anyone's Markdown, with its tables, formulas, pictures and harmless HTML."""
    source, lifted = lift_pictures(source)
    pictures = (attachments or {}) | lifted
    if not plain and len(source) <= LONGEST_MARKDOWN and (html := _lay_out(source)) is not None:
        return _box(_place_pictures(html, pictures))
    pieces = [notice("This is too long to lay out, so it is shown as it was typed.")]
    pieces += [terminal_text(source), *(picture(it, "A picture") for it in pictures.values())]
    return _box(Markup().join(pieces))


# Cells and notebooks

SAVED = "This was saved in the notebook. It is not from the grader's run."
CUT = "Cut short: the rest is past the output limit."
MOST_CELLS = 2_000
# Characters of a student's own cells that one call lays out, so that no notebook holds up a page.
MOST_LAID_OUT = 100_000
# HTML is this many times quicker to lay out than Markdown or code.
HTML_DISCOUNT = 4
MARKUP_TYPES = {"text/html": 1 / HTML_DISCOUNT, "text/markdown": 1, "text/latex": 1}


def render_cells(cells: Sequence[CellResult], marked: Collection[int] | None = None) -> Markup:
    """Render cells. If `marked` is given they are a whole notebook, and each has an id `cell-INDEX`.

    The cells at the `marked` indexes stand out, under the id `answer`.
    """
    answer = sorted(marked or ())
    pieces, room = [], float(MOST_LAID_OUT)
    for index, cell in enumerate(cells):
        has_content = cell.source.strip() or cell.outputs or cell.errors
        if index not in answer and not (has_content and index < MOST_CELLS):
            continue
        size = _measure_cell(cell)
        html = _render_cell(cell, plain=size > room)
        room -= size if size <= room else 0
        if index in answer[:1]:
            html = Markup('<p class="nb-label" id="answer">The answer</p>') + html
        kinds = (" nb-code" if cell.is_code else "") + (" nb-marked" if index in answer else "")
        anchor = "" if marked is None else f' id="cell-{index}"'
        pieces.append(Markup(f'<section class="nb-cell{kinds}"{anchor}>{html}</section>'))
    if len(cells) > MOST_CELLS:
        shown = f"the first {MOST_CELLS:,} of {len(cells):,} cells"
        pieces.append(notice(f"Cut short: only {shown} are shown."))
    return Markup().join(pieces)


def _measure_cell(cell: CellResult) -> float:
    """Count what a cell gives to lay out, without its pictures and the handout's own text."""
    size = 0.0 if cell.unchanged else len(DATA_ADDRESS.sub("", cell.source))
    for output in cell.outputs:
        for kind, weight in MARKUP_TYPES.items():
            size += weight * len(DATA_ADDRESS.sub("", output.data.get(kind, "")))
    return size


def _render_cell(cell: CellResult, *, plain: bool) -> Markup:
    if not cell.is_code:
        notices = cell.errors or ([] if cell.source.strip() else ["This cell is empty."])
        text = markdown(cell.source, cell.attachments, plain=plain)
        return Markup().join([text, *map(notice, notices)])
    handed_out = " · as handed out" if cell.unchanged else ""
    pieces = [Markup('<p class="nb-number">Cell %d%s</p>') % (cell.number, handed_out)]
    pieces.append(python_source(cell.source, plain=plain))
    box = Markup('<div class="nb-output nb-%s">%s</div>')
    for output in cell.outputs:
        if output.kind == "saved":
            pieces.append(Markup('<p class="nb-number">%s</p>') % SAVED)
        # `errors` says the same as an error's output, in plainer words.
        if not (output.kind == "error" and cell.errors):
            shown = _render_output(output.data, cell.number, plain=plain)
            pieces.append(box % (output.kind, shown))
        if output.cut:
            pieces.append(notice(CUT))
    pieces += [box % ("error", Markup("<pre>%s</pre>") % with_code(error)) for error in cell.errors]
    return Markup().join(pieces)


def _render_output(data: MimeBundle, number: int, *, plain: bool) -> Markup:
    """Render the richest form that can be shown with no script."""
    if "text/html" in data and not plain and (html := html_fragment(data["text/html"])):
        return html
    if source := data.get("text/markdown") or data.get("text/latex"):
        return markdown(source, plain=plain)
    if html := picture(data, data.get("text/alt") or f"A picture from cell {number}"):
        return html
    html = terminal_text(data["text/plain"]) if data.get("text/plain") else Markup()
    if data.keys() - {"text/plain", "text/alt"}:
        html += notice("The full form of this output is too large or needs a script.")
    return html


# Templates. Whatever a student wrote is escaped on its way in.

# Every question in a notebook is "your turn", so in a list of questions those words say nothing.
HEADING = re.compile(r"\A\s*#{1,6}[ \t]+(?:Your Turn: +)?(.+)", re.IGNORECASE)


class Prompt(NamedTuple):
    # Plain text with `code` in backticks. A question with no heading has its name.
    title: str
    # Markdown.
    text: str


def split_prompt(question: Question) -> Prompt:
    heading = HEADING.match(question.prompt)
    # Only the text can typeset a formula.
    if heading is None or "$" in heading[1]:
        return Prompt(question.name, question.prompt.strip())
    title, text = heading[1].strip(" \t#*"), question.prompt[heading.end() :].strip()
    if re.match(r"[a-z]{2,}(?: |$)|a ", title):
        title = title[0].upper() + title[1:]
    return Prompt(f"{title} (marked by hand)" if question.part_of else title, text)


def count_words(count: float, noun: str) -> str:
    """Write `1 point` or `2 points`."""
    return f"{format_number(count)} {noun}{'' if count == 1 else 's'}"


FILTERS: dict[str, Any] = {
    "number": format_number,
    "counted": count_words,
    "time": show_time,
    "why": WHY.get,
    "prompt": split_prompt,
    "with_code": with_code,
    "markdown": markdown,
    "cells": render_cells,
    "svg_picture": svg_picture,
    "python_source": python_source,
}
TEMPLATES = Path(__file__).with_name("templates")
OPTIONS: dict[str, Any] = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
JINJA = Environment(
    loader=FileSystemLoader(TEMPLATES), autoescape=True, auto_reload=False, **OPTIONS
)
JINJA.filters.update(FILTERS)


def render_page(template: str, **values: object) -> str:
    return "<!doctype html>\n" + JINJA.get_template(template).render(values)


def write_page(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
