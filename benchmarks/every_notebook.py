"""Time every notebook of the course in one style of answer, beside `otter run` and the floor."""

import re
import statistics
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from autograder.classroom.gradebook.database import open_gradebook
from autograder.classroom.gradebook.sheets import read_sheets
from autograder.course.assignments import Course
from benchmarks import peers
from benchmarks.made_up_class import notebook_with, save
from benchmarks.styles import answers_in
from benchmarks.timing import SMAC, Rows, floor, timed

STARTED = re.compile(r"^(\S+ \S+) .* Grading '.*(made-up-[\d-]+).*' as (\w+)$", re.MULTILINE)


def every_notebook(course: Course, style: str, names: list[str], copies: int) -> Rows:
    answers = answers_in(style, course)
    names, label = names or list(answers), Path(style).stem
    root = course.root / f"style-{label}"
    work = [
        (f"made-up-{at:02}-{copy:04}", name, notebook_with(assignment, answers[name], str(copy)))
        for at, (name, assignment) in enumerate((name, course.assignments[name]) for name in names)
        for copy in range(copies)
    ]
    for student, name, notebook in work:
        save(root / "class" / student / f"{name}.ipynb", notebook)
    firsts = work[::copies]
    for student, name, notebook in firsts:
        save(root / "firsts" / student / f"{name}.ipynb", notebook)
    runs = peers.otter_commands(root / "otter", course, firsts)
    ours = timed([SMAC, "-v", "grade", root / "class", "--out", root / "out"], root, cores=1)
    otter = {name: timed(run, root, cores=1) for name, run in zip(names, runs, strict=True)}

    ratios, taken = {}, _seconds_taken(ours.output, root / "out")
    for name in names:
        each = statistics.median(taken[name])
        ratios[name] = otter[name].seconds / each
        against = f"`otter run` takes {otter[name].seconds:.1f} s, {ratios[name]:.1f} times as long"
        yield f"{label}: `{name}`, start-up aside", f"{each:.2f} s; {against}"
    theirs = statistics.mean(run.seconds for run in otter.values())
    their_cpu = statistics.mean(run.cpu_seconds for run in otter.values())
    each, cpu = ours.seconds / len(work), ours.cpu_seconds / len(work)
    yield (
        f"**{label}: {len(names)} notebooks, {copies} of each, start-up included**",
        f"{each:.2f} s against {theirs:.1f} s: {theirs / each:.1f} times faster. "
        f"In CPU time, {cpu:.2f} s against {their_cpu:.1f} s: {their_cpu / cpu:.1f} times",
    )
    steady = statistics.mean(statistics.median(each) for each in taken.values())
    yield (
        f"{label}: the same, start-up aside",
        f"{steady:.2f} s: {theirs / steady:.1f} times faster",
    )
    worst = min(ratios, key=ratios.__getitem__)
    yield f"**{label}: the worst, `{worst}`**", f"{ratios[worst]:.1f} times faster"
    cells = floor(course, root / "firsts")
    yield f"{label}: the floor", f"{cells:.2f} s of CPU: {their_cpu / cells:.1f} times faster"
    yield f"{label}: points given by Otter", f"{peers.otter_share(root / 'otter'):.0%}"
    yield f"{label}: answers that lost points", _lost(root / "out") or "none"


def _seconds_taken(log: str, results: Path) -> dict[str, list[float]]:
    """By assignment: from each notebook's start, as the log has it, to its feedback page."""
    taken = defaultdict(list)
    for time, student, name in STARTED.findall(log):
        written = (results / "feedback" / student / f"{name}.html").stat().st_mtime
        taken[name].append(written - datetime.fromisoformat(time).timestamp())
    return taken


def _lost(results: Path) -> str:
    """Every style is right throughout. An answer that fails early would flatter the time."""
    with open_gradebook(results) as book:
        judged = [score.automatic for sheet in read_sheets(book) for score in sheet.scores]
    coded = [each for each in judged if not each.written]
    return ", ".join(sorted({f"`{each.name}`" for each in coded if each.outcome != "passed"}))
