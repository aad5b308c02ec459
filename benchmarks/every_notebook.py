"""Time every notebook of the course in one style of answer, saved and bare, beside `otter run`."""

import re
import statistics
from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from pathlib import Path

from autograder.course.assignments import Course
from autograder.sandbox.host.launcher import Sandbox
from benchmarks import peers
from benchmarks.made_up_class import notebook_with, run_and_save, save, with_outputs
from benchmarks.styles import answers_in
from benchmarks.timing import SMAC, Rows, Timing, timed
from tests.support import read_scores

STARTED = re.compile(r"^(\S+ \S+) .* Grading .* as (\w+)$", re.MULTILINE)


def every_notebook(course: Course, style: str, names: list[str], copies: int) -> Rows:
    """Otter runs one saved copy of each notebook. It runs every cell again, saved or not."""
    answers = answers_in(style, course)
    names, label = names or list(answers), Path(style).stem
    root, firsts = course.root / f"style-{label}", []
    with Sandbox() as sandbox:
        for at, name in enumerate(names):
            assignment = course.assignments[name]
            class_ = [notebook_with(assignment, answers[name], str(n)) for n in range(copies)]
            outputs = run_and_save(class_[0], assignment, sandbox)
            for number, notebook in enumerate(class_):
                path = f"made-up-{at:02}-{number:04}/{name}.ipynb"
                save(root / "bare" / path, notebook)
                save(root / "saved" / path, with_outputs(notebook, outputs))
            firsts.append(("made-up", name, with_outputs(class_[0], outputs)))
    runs = peers.otter_commands(root / "otter", course, firsts)

    def grade(kind: str) -> Timing:
        return timed([SMAC, "-v", "grade", kind, "--out", f"out-{kind}"], root, cores=1)

    # Otter goes between the two, since a machine's speed drifts.
    saved = grade("saved")
    otter = {name: timed(run, root, cores=1) for name, run in zip(names, runs, strict=True)}
    for kind, ours in (("saved", saved), ("bare", grade("bare"))):
        yield from _compare(f"{label}, {kind}", ours, otter, copies)
        yield f"{label}, {kind}: answers that lost points", _lost(root / f"out-{kind}") or "none"
    yield f"{label}: points given by Otter", f"{peers.otter_share(root / 'otter'):.0%}"


def _compare(label: str, ours: Timing, otter: dict[str, Timing], copies: int) -> Rows:
    theirs = statistics.mean(run.seconds for run in otter.values())
    their_cpu = statistics.mean(run.cpu_seconds for run in otter.values())
    each, cpu = (total / len(otter) / copies for total in (ours.seconds, ours.cpu_seconds))
    yield (
        f"**{label}: {len(otter)} notebooks, {copies} of each, start-up included**",
        f"{each:.2f} s against {theirs:.1f} s: {theirs / each:.1f} times faster "
        f"({their_cpu / cpu:.1f} in CPU time)",
    )
    taken = _seconds_taken(ours.output)
    steady = statistics.mean(taken.values())
    yield f"{label}: start-up aside", f"{steady:.2f} s: {theirs / steady:.1f} times faster"
    ratios = {name: run.seconds / taken[name] for name, run in otter.items()}
    worst = (f"`{name}` {ratios[name]:.1f}" for name in sorted(ratios, key=ratios.__getitem__)[:3])
    yield f"**{label}: the worst notebooks, start-up aside**", f"{', '.join(worst)} times faster"


def _seconds_taken(log: str) -> dict[str, float]:
    """By assignment, the median time from one notebook's start to the next one's."""
    starts = [(datetime.fromisoformat(time), name) for time, name in STARTED.findall(log)]
    taken = defaultdict(list)
    for (start, name), (end, _) in pairwise(starts):
        taken[name].append((end - start).total_seconds())
    return {name: statistics.median(seconds) for name, seconds in taken.items()}


def _lost(results: Path) -> str:
    """Every style is right throughout. An answer that fails early would flatter the time."""
    rows = read_scores(results)
    lost = {row["question"] for row in rows if row["outcome"] not in ("passed", "needs_review")}
    return ", ".join(f"`{question}`" for question in sorted(lost))
