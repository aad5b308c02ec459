"""Time a mixed class of the five core notebooks beside the peers."""

import statistics

from autograder.course.assignments import Course
from autograder.sandbox.host.launcher import Sandbox
from benchmarks import peers
from benchmarks.made_up_class import (
    CORE,
    run_and_save,
    save,
    submissions,
    with_outputs,
    write_class,
)
from benchmarks.timing import Rows, Timing, grade, timed


def _against(theirs: list[Timing], count: int, ours: Timing, size: int) -> str:
    seconds = sum(run.seconds for run in theirs) / count
    cpu = sum(run.cpu_seconds for run in theirs) / count
    return (
        f"{seconds:.2f} s: ours is {seconds / ours.seconds * size:.1f} times faster "
        f"({cpu / ours.cpu_seconds * size:.1f} in CPU time)"
    )


def beside_otter(course: Course, size: int, sample_size: int) -> Rows:
    root, sample = course.root, list(submissions(course, sample_size))
    runs = peers.otter_commands(root / "otter", course, sample)
    folder = write_class(root / "core", course, size)
    # Half go before ours and half after, since a machine's speed drifts.
    otter = [timed(run, root, 1) for run in runs[::2]]
    ours = grade(course, folder, "out-core", 1)
    otter += [timed(run, root, 1) for run in runs[1::2]]
    yield f"`smac grade`, one core, {size:,} core notebooks", _each(ours, size)
    yield f"**`otter run`, the first {sample_size}**", _against(otter, sample_size, ours, size)
    yield "Points given by Otter", f"{peers.otter_share(root / 'otter'):.0%}"


def class_of_30(course: Course, name: str) -> Rows:
    """One week's notebooks, run and saved. Otter grades a few, since each takes it as long."""
    assignment, root = course.assignments[name], course.root
    own = (work for work in submissions(course, 30 * len(CORE)) if work[1] == name)
    with Sandbox() as sandbox:
        work = [
            (student, name, with_outputs(notebook, run_and_save(notebook, assignment, sandbox)))
            for student, _, notebook in own
        ]
    for student, _, notebook in work:
        save(root / "thirty" / student / f"{name}.ipynb", notebook)
    runs = peers.otter_commands(root / "otter-thirty", course, work[:4])
    otter = [timed(run, root, 1) for run in runs[:2]]
    ours = grade(course, root / "thirty", "out-thirty", 1)
    otter += [timed(run, root, 1) for run in runs[2:]]
    yield f"`smac grade`, one core, 30 of `{name}`, start-up included", str(ours)
    yield "**`otter run`, for each of them**", _against(otter, len(otter), ours, len(work))


def beside_nbgrader(course: Course, size: int, sample_size: int) -> Rows:
    root = course.root / "nbgrader"
    runs = peers.nbgrader_commands(root, course, list(submissions(course, sample_size)))
    ours = grade(course, write_class(course.root / "core", course, size), "out-nbgrader", 1)
    nbgrader = [timed(run, root, 1) for run in runs]
    yield f"`smac grade`, one core, {size:,} core notebooks", _each(ours, size)
    figure = _against(nbgrader, sample_size, ours, size)
    yield f"`nbgrader autograde`, the first {sample_size}", figure
    yield "Points given by nbgrader", f"{peers.nbgrader_share(root):.0%}"


def cores(course: Course, size: int) -> Rows:
    folder = write_class(course.root / "core", course, size)
    one, two = (grade(course, folder, f"out-cores-{count}", count) for count in (1, 2))
    yield (
        f"{size:,} notebooks, two cores against one",
        f"{one.seconds / two.seconds:.2f} times faster",
    )
    singles = sorted(folder.glob("*/*.ipynb"))[: len(CORE)]
    cold = statistics.mean(grade(course, path, f"out-{path.stem}", 1).seconds for path in singles)
    yield "One notebook from a cold start, one core", f"{cold:.1f} s"


def _each(run: Timing, size: int) -> str:
    return f"{run.seconds / size:.3f} s a notebook ({run.cpu_seconds / size:.3f} s of CPU)"
