"""Time SMaC, Otter, nbgrader and the floor in turns, since a machine's speed drifts."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.course.assignments import Course
from benchmarks import peers
from benchmarks.made_up_class import CORE, submissions, write_class
from benchmarks.timing import grade, timed

FLOOR = Path(__file__).with_name("floor.py")


def side_by_side(
    course: Course, size: int, sample_size: int, rounds: int
) -> Iterator[tuple[str, str]]:
    root, sample = course.root, list(submissions(course, sample_size))
    otter = peers.environment(root / "otter-env", "otter-grader==7.0.0")
    nbgrader = peers.environment(root / "nbgrader-env", "nbgrader==0.9.6")
    whole = write_class(root / "class", course, size)
    few = write_class(root / "sample", course, sample_size)
    singles = [few / student / f"{name}.ipynb" for student, name, _ in sample[: len(CORE)]]
    otter_runs = peers.otter_commands(otter, root / "otter", course, sample)
    nbgrader_runs = peers.nbgrader_commands(nbgrader, root / "nbgrader", course, sample)
    # Font lists and the disk cache are warm for everyone.
    timed(otter_runs[0], root, 1)
    timed(nbgrader_runs[0], root / "nbgrader", 1)
    grade(course, few, "out-warm", 2)

    # Seconds for a notebook, in each round.
    times: dict[str, list[float]] = defaultdict(list)
    for turn in range(rounds):
        for cores in (2, 1):
            run = grade(course, whole, f"out-{turn}-{cores}", cores)
            times[f"ours on {cores}"].append(run.seconds / size)
        each_otter = [timed(run, root, 1).seconds for run in otter_runs]
        times["otter"].append(statistics.mean(each_otter))
        times["otter cold"].append(statistics.mean(each_otter[: len(singles)]))
        cold = (grade(course, path, f"out-{turn}-{path.stem}", 1).seconds for path in singles)
        times["cold"].append(statistics.mean(cold))
        total = sum(timed(run, root / "nbgrader", 1).seconds for run in nbgrader_runs)
        times["nbgrader"].append(total / sample_size)
        times["floor"].append(float(timed([sys.executable, FLOOR, whole], root, 1).output))

    def seconds(name: str) -> str:
        return f"{statistics.mean(times[name]):.3g} s"

    def ratio(slow: str, quick: str) -> str:
        each = [a / b for a, b in zip(times[slow], times[quick], strict=True)]
        return (
            f"{sum(times[slow]) / sum(times[quick]):.3g} times ({min(each):.3g} to {max(each):.3g})"
        )

    yield f"`smac grade`, one core, {size:,} notebooks", f"{seconds('ours on 1')} a notebook"
    for name, command in (("otter", "otter run"), ("nbgrader", "nbgrader autograde")):
        figure = f"{seconds(name)}: ours is {ratio(name, 'ours on 1')} faster"
        yield f"`{command}`, one core, the first {sample_size}", figure
    shares = peers.otter_share(root / "otter"), peers.nbgrader_share(nbgrader, root / "nbgrader")
    yield "Points given by Otter and by nbgrader", "{:.0%} and {:.0%}".format(*shares)
    yield "The floor, one core", seconds("floor")
    faster = ratio("ours on 1", "ours on 2")
    yield "`smac grade`, two cores", f"{seconds('ours on 2')}: {faster} faster than one core"
    faster = ratio("otter cold", "cold")
    yield "One notebook, cold, one core", f"{seconds('cold')}: {faster} faster than `otter run`"
