"""Time `smac pull` and `smac push` against the tests' stand-ins for Moodle and Canvas.

They answer at once, so a real site adds its own time for each request. Those are counted.
"""

from pathlib import Path

from benchmarks.timing import SMAC, Rows, timed
from tests.classroom.driver import Folder, write_weeks
from tests.classroom.lms.servers import TOKEN, Canvas, Lms, Moodle

SMALL_CLASS = 10


def pull_and_push(root: Path, size: int) -> Rows:
    """The notebook has one short function, so that little of the time is grading."""
    timed([SMAC, "build", "hw1"], write_weeks(root), 2)
    for kind in (Moodle, Canvas):
        for students in sorted({SMALL_CLASS, size}):
            yield _time_week(kind(), Folder(root, root, f"{kind.__name__}-{students}"), students)


def _time_week(lms: Lms, folder: Folder, size: int) -> tuple[str, str]:
    for number in range(size):
        lms.enrol(f"Made Up {number}", folder.work(1 + number % 8, code=f"# Student {number}"))
    requests: list[object] = []
    # Canvas's own longest page.
    lms.interfere, lms.PAGE = requests.append, 100
    figures = []
    with lms.running():
        for command in (["pull", lms.address], ["push", "--yes"]):
            run = timed(
                [SMAC, *command, "--out", folder.out],
                folder.course,
                cores=2,
                watch_every=0.5,
                environment={"SMAC_TOKEN": TOKEN},
            )
            figures.append(f"{command[0]} {run}, {len(requests):,} requests")
            requests.clear()
    if len(lms.scores()) != size:
        raise RuntimeError(f"{len(lms.scores())} of {size} grades arrived.\n{run.output}")
    return f"{type(lms).__name__}, {size:,} students", "; ".join(figures)
