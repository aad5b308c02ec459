"""Every kind of page, the feedback and the report among them, by axe-core and at a phone's width."""

from dataclasses import replace
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from autograder.classroom.pages.names import code_name
from autograder.course.question import RubricItem
from autograder.grading.result import CellResult, Notice, Output
from autograder.kit.verdicts import CheckResult
from tests.classroom.pages.test_in_browser import WIDE
from tests.classroom.pages.test_render import DOT
from tests.classroom.review.conftest import ADA, BO, CY
from tests.classroom.review.made_up import (
    SUMS,
    WHY,
    coded,
    hand_in,
    hand_in_unreadable,
    mark,
    plain,
    renamed,
    set_policy,
    write_tables,
    written,
)
from tests.classroom.review.test_marking import DOUBTFUL
from tests.classroom.review.test_students import DI, crawl
from tests.classroom.test_copies import OWN

pytestmark = pytest.mark.slow
OUTPUTS = (
    Output("stdout", {"text/plain": "\x1b[31mred\x1b[0m " * 60 + "\nline" * 60}),
    Output("stderr", {"text/plain": "A warning."}),
    Output("display", {"text/html": "<table>" + "<tr><th>a</th><td>1</td></tr>" * 60 + "</table>"}),
    Output("display", {"image/png": DOT, "text/alt": "Waits. x axis: minutes."}),
)
CELLS = (
    CellResult(0, f"# A title\n\n{WIDE}\n\nSee [this](https://example.org).", is_code=False),
    CellResult(1, f"total = sum(range(10))  # {'long ' * 40}", OUTPUTS, ("It failed.",)),
)


def fill(folder):
    """Give a made-up class something in each part of each page."""
    checks = (CheckResult("Right for any n.", False, "failed", "Gave 45."),)
    wrong = replace(
        coded(1, hint="Your sum stops early."), checks=checks, answer_cells=(1,), mistake="early"
    )
    twins = [replace(plain(name), section="Monday") for name in ("Eli", "Fay")]
    mark(folder, ADA, met=[0], comment="Give an example.", marker="Uma")
    mark(folder, CY, 0)
    work = {
        CY: [wrong, written(WIDE)],
        BO: [DOUBTFUL, written("")],
        plain("Cy Marr"): [coded(4), written("")],
    }
    work |= {who: [wrong, written(OWN)] for who in twins}
    limit = (Notice("limit", "It ran out of time."),)
    hand_in(
        folder, work, place="again", late=[CY], cells=CELLS, attention=limit, notes=("A note.",)
    )
    hand_in(folder, {ADA: [coded(4), written("")]}, renamed("algebra", "Algebra"), position=1)
    rubric = (RubricItem(1, "States the law."), WHY.rubric[1])
    hand_in(folder, {}, replace(SUMS, questions=(SUMS.questions[0], replace(WHY, rubric=rubric))))
    hand_in_unreadable(folder, DI)
    set_policy(folder, "late_penalty: 10%")
    write_tables(folder)


def list_kinds_of_page(owner):
    """One address for each path and set of parameters, and those of a student with a lot to show."""
    kinds = {}
    for address in sorted(crawl(owner)):
        parts = urlsplit(address)
        kinds.setdefault((parts.path, frozenset(parse_qs(parts.query)) - {"back"}), address)
    own = f"assignment=sums&question=why&id={code_name(CY.key)}"
    more = [f"{path}?{own}" for path in ("mark", "student", "notebook", "attempts")]
    more += ["notices?kind=limit", "next?doubt=none", "copies?assignment=sums", "nowhere"]
    return [
        address for (path, _), address in kinds.items() if path not in ("./feedback", "./report")
    ] + more


@pytest.mark.parametrize(("width", "colours"), [(1280, "light"), (360, "dark")])
def test_no_page_has_a_serious_finding_or_is_wider_than_the_window(
    marker, owner, folder, width, colours
):
    fill(folder)
    # It is refused for want of a gradebook, which gives the week's page some output to show.
    owner.open("week").form(kind="export").submit()
    page = marker("Tess", "/", bypass_csp=True, color_scheme=colours)
    page.set_viewport_size({"width": width, "height": 800})
    start = f"{page.url}?token={owner.links[0].token}"
    page.goto(start)
    addresses = [urljoin(start, address) for address in list_kinds_of_page(owner)]
    files = ["report.html", f"feedback/{CY.key}/sums.html", f"feedback/{BO.key}/sums.html"]
    files += [f"feedback/{DI.key}/not-graded.html"]
    findings, axe = [], Axe()
    for address in [*addresses, *((folder / file).as_uri() for file in files)]:
        page.goto(address)
        for found in axe.run(
            page, options={"iframes": False, "resultTypes": ["violations"]}
        ).response["violations"]:
            if found["impact"] in ("serious", "critical"):
                findings.append((address, found["id"], found["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            findings.append((address, "too wide"))
    owner.app.extensions["job"].stop()
    assert len(addresses) > 20
    assert findings == []
