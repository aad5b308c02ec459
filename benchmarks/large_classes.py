"""Time `smac grade` on two cores as a class grows, is graded again, or holds accidents."""

from autograder.course.assignments import Course
from benchmarks.made_up_class import CORE, write_class, write_hanging
from benchmarks.timing import Rows, grade
from tests.grading.messy_class import write_messy_class

HANGING = 3


def accidents(course: Course, size: int) -> Rows:
    folder = write_class(course.root / "with-hangs", course, size)
    yield f"{size:,} notebooks", str(grade(course, folder, "out-no-hangs", 2, watch_every=0.2))
    write_hanging(folder, course, HANGING)
    (start := course.root / "start").touch()
    total = grade(course, folder, "out-hangs", 2).seconds
    pages = (course.root / "out-hangs").glob("feedback/made-up-*/*.html")
    rest = max(page.stat().st_mtime for page in pages) - start.stat().st_mtime
    yield f"The same behind {HANGING} endless loops", f"{rest:.0f} s; all is done at {total:.0f} s"
    messy = Course(course.root / "messy")
    folder = write_messy_class(messy.root)
    run = grade(messy, folder, "out", 2, watch_every=0.2)
    yield f"The tests' {len([*folder.iterdir()])} messy submissions", f"{run.peak_mb:.0f} MB"


def whole_term(course: Course, large: int) -> Rows:
    size = large // 10
    folder = write_class(course.root / "term", course, size)
    first = grade(course, folder, "out-term", 2, watch_every=2)
    yield f"{size:,} notebooks", str(first)
    many = write_class(course.root / "large", course, large)
    run = grade(course, many, "out-large", 2, watch_every=2)
    change, cpu = run.seconds / first.seconds / 10 - 1, run.cpu_seconds / first.cpu_seconds / 10 - 1
    yield f"**{large:,} notebooks**", f"{run}: {change:+.0%} a notebook ({cpu:+.0%} in CPU time)"
    write_class(many, course, 1, start=large + CORE.index("estimate_pi"))
    late = grade(course, many, "out-large", 2)
    yield "Again, with one late notebook", f"{late}: {run.seconds / late.seconds:.0f} times faster"
    with (course.assignments["gauss_sums"].folder / "hidden.py").open("a") as hidden:
        hidden.write("# Mended.\n")
    mended = grade(course, folder, "out-term", 2)
    yield (
        f"The {size:,} again, after a check is mended",
        f"{mended}. {mended.output.splitlines()[0]}",
    )
