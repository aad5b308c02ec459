"""No solution reaches a student. Each refusal names the line that holds the given text."""

import json

import pytest
from nbformat.v4 import new_output

from tests.authoring.draft import (
    ANSWER,
    EXAMPLE,
    MODEL_ANSWER,
    PROSE,
    WRITTEN_PROMPT,
    python,
    start_assignment,
)
from tests.support import replace_in

SPELLING = "write the marker exactly"
NO_PARSE = "would not parse"
SEVERAL = "the statement has several"
OUTSIDE = "not inside a raw"


def second_line(text):
    """The cell keeps one good marker, so that only this line is at fault."""
    return ANSWER, f"    {text}\n{ANSWER}"


LEAKS = {
    "letter case": (*second_line("low = min(values)  # Solution"), "low =", SPELLING),
    "small letters": (*second_line("low = min(values)  #solution"), "low =", SPELLING),
    "typo": (*second_line("low = min(values)  # SOLUTON"), "low =", SPELLING),
    "two spaces": (*second_line("low = min(values)  #  SOLUTION"), "low =", SPELLING),
    "before a comment": (*second_line("low = min(values)  # solution # ok"), "low =", SPELLING),
    "nbgrader": (*second_line("### BEGIN SOLUTION"), "### BEGIN", SPELLING),
    "begin after code": (*second_line("low = 1  # BEGIN SOLUTION"), "low =", SPELLING),
    "marker above": (
        *second_line("# SOLUTION\n    low = min(values)"),
        "    # SOLUTION",
        "own line",
    ),
    "no marker": ("/ 2  # SOLUTION", "/ 2", "def midrange", "no line of the cell is marked"),
    "outside a block": (EXAMPLE, "low = 158  # SOLUTION", "low =", OUTSIDE),
    "outside, with a note": (EXAMPLE, "low = 158  # SOLUTION # noqa", "low =", OUTSIDE),
    "last of two lines": (*second_line("low = min(\n values)  # SOLUTION"), " values)  #", SEVERAL),
    "first of two lines": (*second_line("low = min(  # SOLUTION\n values)"), "low =", SEVERAL),
    "backslash": (*second_line("low = 1 + \\\n 77  # SOLUTION"), " 77  #", SEVERAL),
    "no end": (ANSWER, "    # BEGIN SOLUTION\n    return 1", "    # BEGIN", "has no END"),
    "no begin": (*second_line("# END SOLUTION"), "    # END", "in pairs"),
    "two subscripts": (
        *second_line("values[0] = values[1] == 2  # SOLUTION"),
        "== 2",
        "would stay",
    ),
    "loop header": (*second_line("for v in values:  # SOLUTION\n        pass"), "for v", NO_PARSE),
    "no body left": (
        f'    """Return the number halfway between the smallest and the largest value."""\n{ANSWER}',
        f"{ANSWER} NO PROMPT",
        "NO PROMPT",
        NO_PARSE,
    ),
    "fence that is not code": (PROSE, "```py\nlow = 1  # SOLUTION\n```\n", "low =", "to students"),
    "bold answer": (WRITTEN_PROMPT, "Why?\n\n**Solution:** it jumps.", "**Sol", "to students"),
    "answer heading": (WRITTEN_PROMPT, "Why?\n\n#### Solution", "#### Sol", "to students"),
    "answer in a comment": (
        WRITTEN_PROMPT,
        "Why?\n<!-- answer: 994 -->",
        "<!-- ans",
        "to students",
    ),
    "ignore in small letters": (EXAMPLE, "low = 158  # ignore", "low =", "exactly as `# IGNORE`"),
    "prompt in small letters": (*second_line("# begin prompt"), "begin prompt", "`# BEGIN PROMPT`"),
    "copy in a comment": (
        *second_line("# return (min(values) + max(values)) / 2"),
        "def midrange",
        "also stands in demo.ipynb",
    ),
    "copy in an example": (
        EXAMPLE,
        "values = heights\nprint((min(values)+max(values)) / 2)",
        "def midrange",
        "also stands in demo.ipynb",
    ),
}


@pytest.mark.parametrize(("old", "new", "at", "saying"), LEAKS.values(), ids=LEAKS)
def test_a_leak_is_refused_at_its_line(draft, old, new, at, saying):
    draft.edit(old, new)
    draft.assert_refused(at, saying)


def test_a_solution_in_the_public_checks_is_refused(draft):
    solution = "lambda values: (min(values) + max(values)) / 2"
    draft.edit("    lists =", f"    print({solution})\n    lists =", "public.py")
    draft.assert_refused("def midrange", "also stands in selfcheck/public/demo.py")


def test_a_solution_in_another_handout_is_refused(draft):
    other = start_assignment(draft.course, "other")
    replace_in(other, PROSE, python("values = [1]\n(min(values) + max(values)) / 2") + "\n\n")
    draft.assert_refused("def midrange", "also stands in other.ipynb")


def test_nothing_for_staff_is_among_the_students_files(draft):
    everything = b"".join(draft.files().values()).decode(errors="replace")
    for secret in [
        "max(values)",
        MODEL_ANSWER,
        "(ordered[0] + ",
        "its ends need not",
        "np.ptp(xs)",
    ]:
        assert secret in "".join(p.read_text() for p in draft.folder.glob("*.*"))
        assert secret not in everything


def test_outputs_and_metadata_of_an_ipynb_master_stay_behind(draft):
    from_markdown = draft.files()

    def as_after_a_days_work(notebook):
        notebook.metadata["widgets"] = {"state": "secret"}
        for cell in notebook.cells:
            cell.metadata.update(note="secret", tags=["otter_include"])
            cell.source = cell.source.replace("\n", "\r\n")
            if cell.cell_type == "code":
                cell.update(execution_count=7, outputs=[new_output("stream", text="secret")])
            elif cell.cell_type == "markdown":
                cell.attachments = {"deleted.png": {"image/png": "secret"}}

    draft.as_ipynb(as_after_a_days_work)
    assert draft.files() == from_markdown


def test_a_pasted_picture_is_handed_out_unless_it_is_in_the_solution(draft):
    def paste(notebook):
        for cell in notebook.cells:
            for text, picture in ((PROSE, "c2hvd24="), (MODEL_ANSWER, "c2VjcmV0")):
                if text in cell.source:
                    cell.source += "\n\n![](attachment:a%20plot.png)"
                    cell.attachments = {"a plot.png": {"image/png": picture}}

    draft.as_ipynb(paste)
    cells = json.loads(draft.files()["demo.ipynb"])["cells"]
    attached = [cell["attachments"] for cell in cells if "attachments" in cell]
    assert attached == [{"a plot.png": {"image/png": "c2hvd24="}}]
