"""The renderer shows what Jupyter shows, and nothing in it runs, loads or leaves its box."""

import base64
import re
from html.parser import HTMLParser

import pandas as pd
import pytest

from autograder.classroom.pages.render import (
    MOST_CELLS,
    markdown,
    render_cells,
    terminal_text,
)
from autograder.grading.result import CellResult, Output

DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    '<img alt="<img>" src="https://example.org/a.png">',
    '<a href="https://example.org/<img>">x</a>',
    "[x](javascript:alert(1)) <a href='/save'>y</a>",
    "<style>body { display: none }</style><link rel=stylesheet href=https://example.org/a.css>",
    '</section></div></main><div class="total" id="answer" style="position: fixed">10 / 10</div>',
    "<li><div><table><li></table></div></li>",
    "<form action=/save><input name=score><button>OK</button></form>",
    "<iframe src=https://example.org></iframe><object data=x></object><video src=x></video>",
    "<svg onload=alert(1)><image href=https://example.org/a.png /></svg>",
    "<math><mtext><table><mglyph><style><!--</style><img title='--><img src=1 onerror=alert(1)>'>",
    r"$\text{<script>alert(1)</script>}$ $\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$",
    "<meta http-equiv=refresh content='0;url=https://example.org'><plaintext>\ud800",
]


def tags_of(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def shown(*outputs, errors=()):
    return render_cells([CellResult(3, "x", outputs, errors)])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**bold** and `code`", "<strong>bold</strong> and <code>code</code>"),
        ("| a |\n|--:|\n| 1 |", '<td align="right">1</td>'),
        (r"so $\frac{a}{b}$", "<mfrac>"),
        ("$$\nx_1 < x_2\n$$", '<math display="block">'),
        (r"$\text{a<b}$", "<mtext>a&lt;b</mtext>"),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", "<mtable"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "<mtable"),
        (r"$x^$", "<code>$x^$</code>"),
        ("from $5 to $10", "from $5 to $10"),
        ("p < 0.05 & q > 1", "p &lt; 0.05 &amp; q &gt; 1"),
        ("H<sub>0</sub>", "H<sub>0</sub>"),
        (
            "![plot](attachment:my%20plot.png)",
            f'<img src="data:image/png;base64,{DOT}" alt="plot">',
        ),
        ('<img src="attachment:my plot.png" width="300">', f'{DOT}" alt="A picture" width="300">'),
        (f"![](data:image/jpeg;base64,{DOT * 1000})", f"data:image/jpeg;base64,{DOT * 1000}"),
        ("![](plot.png)", "not saved in the notebook is not shown: plot.png"),
        ("![](https://example.org/a.png)", "not shown: https://example.org/a.png"),
    ],
    ids=lambda text: text[:20],
)
def test_markdown_is_laid_out(source, expected):
    assert expected in markdown(source, {"my plot.png": {"image/png": DOT}})


@pytest.mark.parametrize("source", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_content_is_inert(source):
    kinds = ("text/html", "text/markdown", "text/latex", "text/plain", "image/png", "image/svg+xml")
    html = markdown(source) + shown(*(Output("display", {kind: source}) for kind in kinds))
    for tag, attributes in tags_of(html):
        assert tag in {
            "section",
            "div",
            "span",
            "p",
            "pre",
            "a",
            "img",
            "li",
            "table",
            "code",
        } or re.fullmatch("math|m[inos]|mrow|mtext|mstyle", tag)
        assert attributes.keys() <= {"class", "src", "alt", "href", "rel", "display", "tabindex"}
        assert re.match("nb-|source|line|n$", attributes.get("class", "nb-"))
        assert attributes.get("src", "data:image/").startswith("data:image/")
        assert attributes.get("href", "https://").startswith("https://")
    for tag in ("section", "div"):
        assert html.count(f"<{tag}") == html.count(f"</{tag}>")


def test_outputs_are_shown_in_order_each_in_its_richest_form():
    table = pd.DataFrame({"height": [1.5]})
    svg = '<svg xmlns="http://www.w3.org/2000/svg"/>'
    html = shown(
        Output("stdout", {"text/plain": "first"}),
        Output("display", {"text/html": table._repr_html_(), "text/plain": "plain table"}),
        Output("display", {"image/png": DOT, "text/plain": "<Figure>"}),
        Output("display", {"image/svg+xml": svg}),
        Output(
            "display", {"text/html": "<div><script>draw()</script></div>", "text/plain": "Chart"}
        ),
        Output("stderr", {"text/plain": "last"}, cut=True),
    )
    in_order = [
        "first",
        "<th>height</th>",
        DOT,
        base64.b64encode(svg.encode()).decode(),
        "Chart",
        "needs a script",
        "last",
        "Cut short",
    ]
    assert sorted(in_order, key=html.index) == in_order
    assert "plain table" not in html and "Figure" not in html


def test_terminal_text_keeps_colours_and_the_end_of_a_progress_bar():
    html = terminal_text("10%\r100%\r\n\x1b[1;31m<bad>\x1b[0m \x1b[38;5;31mok\x1b[2K")
    assert (
        html == '<pre tabindex="0">\n100%\n<span class="ansi-1 ansi-31">&lt;bad&gt;</span> ok</pre>'
    )


def test_markdown_that_grading_cut_short_says_so():
    cells = [CellResult(0, source, errors=("Cut short.",), is_code=False) for source in ("a", "")]
    assert render_cells(cells).count("Cut short.") == 2


def test_the_answers_place_is_marked():
    cells = [
        CellResult(0, "Why?", is_code=False),
        CellResult(0, "", is_code=False),
        CellResult(1, "x"),
    ]
    found = tags_of(render_cells(cells, marked=[1, 2]))
    assert [each["id"] for _, each in found if "nb-marked" in each.get("class", "")] == [
        "cell-1",
        "cell-2",
    ]
    assert [each["id"] for _, each in found if "id" in each] == [
        "cell-0",
        "cell-1",
        "answer",
        "cell-2",
    ]


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("word " * 100_000, "400,000 more characters"),
        ("<b>" * 6500, "as it was typed"),
        ("<p>" + "".join(f"<b a={n}>" for n in range(900)) + "<p>x" * 2000, "as it was typed"),
        (f"[a]: https://example.org/{'a' * 9000}\n\n" + "[a] " * 500, "as it was typed"),
        ("![](attachment:a)" * 500, "same picture as above"),
        (r"$\def\a{\a\a}\a$", r"<code>$\def"),
        ("$" + r"\sideset{_a}{_b}" * 100 + "x$", r"<code>$\sideset"),
    ],
    ids=range(7),
)
def test_huge_input_gives_a_small_page_that_says_so(source, says):
    html = markdown(source, {"a": {"image/png": DOT * 1000}})
    assert says in html
    assert len(html) < 400_000


def test_a_huge_notebook_is_laid_out_only_so_far():
    cells = [CellResult(0, "*a* " + "b" * 996, is_code=False)] * (MOST_CELLS + 5)
    html = render_cells(cells)
    assert html.count("<em>") == 100
    assert "only the first 2,000 of 2,005 cells" in html
