"""Time every notebook of the course in one style of answer, saved and bare, beside `otter run`."""

import statistics
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from autograder.course.assignments import Course
from autograder.sandbox.host.launcher import Sandbox
from benchmarks import peers
from benchmarks.made_up_class import notebook_with, run_and_save, save, with_outputs
from benchmarks.styles import answers_in
from benchmarks.timing import SMAC, Rows, Timing, read_starts, timed
from tests.support import read_scores

# The start-up is shared among this many copies of each notebook, however many are graded.
CLASS_SIZE = 25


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
            save(root / "first" / f"made-up-{at:02}/{name}.ipynb", class_[0])
            firsts.append(("made-up", name, with_outputs(class_[0], outputs)))
    runs = peers.otter_commands(root / "otter", course, firsts)

    def grade(kind: str) -> Timing:
        command = [SMAC, "-v", "grade", kind, "--out", f"out-{kind}", "--jobs", "1"]
        return timed(command, root, cores=1)

    # Otter goes between the two, since a machine's speed drifts.
    saved = grade("saved")
    otter = {name: timed(run, root, cores=1) for name, run in zip(names, runs, strict=True)}
    first, bare = grade("first"), grade("bare")
    # Two classes that differ only in size show what is spent once, whatever the size.
    start_up = max(first.seconds - (bare.seconds - first.seconds) / (copies - 1), 0)
    yield f"{label}: start-up, for {len(names)} assignments", f"{start_up:.1f} s"
    for kind, ours in (("saved", saved), ("bare", bare)):
        yield from _compare(f"{label}, {kind}", ours, start_up, otter, copies)
        yield f"{label}, {kind}: answers that lost points", _lost(root / f"out-{kind}") or "none"
    yield f"{label}: points given by Otter", f"{peers.otter_share(root / 'otter'):.0%}"


def _compare(
    label: str, ours: Timing, start_up: float, otter: dict[str, Timing], copies: int
) -> Rows:
    theirs = statistics.mean(run.seconds for run in otter.values())
    their_cpu = statistics.mean(run.cpu_seconds for run in otter.values())
    each, cpu = (total / len(otter) / copies for total in (ours.seconds, ours.cpu_seconds))
    yield (
        f"{label}: {copies} of each as timed, start-up included",
        f"{each:.2f} s against {theirs:.1f} s: {theirs / each:.1f} times faster "
        f"({their_cpu / cpu:.1f} in CPU time)",
    )
    each += start_up / len(otter) * (1 / CLASS_SIZE - 1 / copies)
    yield (
        f"**{label}: with the start-up shared among {CLASS_SIZE} of each**",
        f"{each:.2f} s: {theirs / each:.1f} times faster",
    )
    taken = _seconds_taken(ours.output)
    # Each also bears its share of the start-up, of reading the files and of writing the pages.
    share = max(each - statistics.mean(taken.values()), 0)
    ratios = {name: run.seconds / (taken[name] + share) for name, run in otter.items()}
    worst = (f"`{name}` {ratios[name]:.1f}" for name in sorted(ratios, key=ratios.__getitem__)[:3])
    yield f"**{label}: the worst notebooks, likewise**", f"{', '.join(worst)} times faster"


def _seconds_taken(log: str) -> dict[str, float]:
    """By assignment, the median time from one notebook's start to the next one's."""
    taken = defaultdict(list)
    for (start, name), (end, _) in pairwise(read_starts(log)):
        taken[name].append((end - start).total_seconds())
    return {name: statistics.median(seconds) for name, seconds in taken.items()}


def _lost(results: Path) -> str:
    """Every style is right throughout. An answer that fails early would flatter the time."""
    rows = read_scores(results)
    lost = {row["question"] for row in rows if row["outcome"] not in ("passed", "needs_review")}
    return ", ".join(f"`{question}`" for question in sorted(lost))
