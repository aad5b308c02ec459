"""Time `smac grade` beside `otter run` and `nbgrader autograde`: `uv run python -m benchmarks`."""

import compileall
import shutil
import sysconfig
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from autograder.course.assignments import PACKAGE, Course, packaged_course
from benchmarks.made_up_class import CORE, write_class, write_hanging
from benchmarks.side_by_side import side_by_side
from benchmarks.timing import grade
from tests.grading.messy_class import write_messy_class

Rows = Iterator[tuple[str, str]]
HANGING = 3
BEHIND_THEM = 100


def accidents(course: Course) -> Rows:
    folder = write_class(course.root / "with-hangs", course, BEHIND_THEM)
    alone = grade(course, folder, "out-no-hangs", 2, watch_every=0.2)
    yield f"{BEHIND_THEM} notebooks, two cores", f"{alone.seconds:.0f} s, {alone.peak_mb:.0f} MB"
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


def whole_term(course: Course, size: int, large: int) -> Rows:
    folder = write_class(course.root / "term", course, size)
    first = grade(course, folder, "out-term", 2, watch_every=2)
    yield f"{size:,} notebooks, two cores", f"{first.seconds:.0f} s, {first.peak_mb:.0f} MB"
    write_class(folder, course, 1, start=size + CORE.index("estimate_pi"))
    late = grade(course, folder, "out-term", 2).seconds
    yield "Again, with one late notebook", f"{late:.1f} s: {first.seconds / late:.0f} times faster"
    with (course.assignments["gauss_sums"].folder / "hidden.py").open("a") as hidden:
        hidden.write("# Mended.\n")
    mended = grade(course, folder, "out-term", 2)
    figure = f"{mended.seconds:.1f} s: {first.seconds / mended.seconds:.0f} times faster"
    yield "Again, after a check is mended", f"{figure}. {mended.output.splitlines()[0]}"
    if large:
        many = write_class(course.root / "large", course, large)
        run = grade(course, many, "out-large", 2, watch_every=2)
        # The smaller class is timed before and after, since a machine's speed drifts.
        after = grade(course, folder, "out-after", 2, watch_every=2)
        change = (run.seconds / large) / ((first.seconds + after.seconds) / 2 / size) - 1
        figure = f"{run.seconds:.0f} s, {run.peak_mb:.0f} MB: {change:+.0%} a notebook"
        yield f"{large:,} notebooks, two cores", figure


def main(
    size: Annotated[int, typer.Option(help="Notebooks in the class.")] = 1500,
    beside: Annotated[int, typer.Option(help="Notebooks timed beside the peers.")] = 500,
    sample: Annotated[int, typer.Option(help="How many of those the peers grade.")] = 25,
    rounds: Annotated[int, typer.Option(help="How often each takes its turn.")] = 3,
    large: Annotated[int, typer.Option(help="Notebooks in the large class; 0 skips it.")] = 15_000,
) -> None:
    for folder in (sysconfig.get_path("purelib"), PACKAGE, PACKAGE.parent / "smac"):
        compileall.compile_dir(folder, quiet=2, workers=0)
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("solutions", "assignments"):
            shutil.copytree(packaged_course().root / name, Path(scratch, name))
        course = Course(Path(scratch))
        print("| What | Measured |\n|---|---|", flush=True)
        for what, figure in chain(
            side_by_side(course, beside, sample, rounds),
            accidents(course),
            whole_term(course, size, large),
        ):
            print(f"| {what} | {figure} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
