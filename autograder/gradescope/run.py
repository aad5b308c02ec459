"""What `run_autograder` runs: grade the one submission in Gradescope's folder.

The public pass comes first and its part of the results is then fixed, so nothing that student
code learns from a hidden check, or does to the grader during one, can show before the due date.
What is printed is for the staff alone.
"""

import gc
import signal
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from autograder.disk import replacing
from autograder.gradescope import results
from autograder.gradescope.contents import read_contents
from autograder.gradescope.leftovers import nothing_left_running
from autograder.gradescope.passes import Deadlines, grade_in_time
from autograder.gradescope.upload import read_upload
from autograder.notebooks.cells import Unreadable
from autograder.sandbox.confinement.footprint import release_library_pages
from autograder.sandbox.host.launcher import Sandbox

# Shares of the container's time, by which each run must have ended.
PUBLIC_SHARES = (0.1, 0.22)
FULL_SHARES = (0.78, 0.93)
LAST_SHARE = 0.96


def run(root: Path) -> None:
    started = time.monotonic()
    contents = read_contents(root / "source")
    assignment, container = contents.assignment, contents.container
    questions = assignment.master.questions
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("The grader ran out of time."))
    signal.setitimer(signal.ITIMER_REAL, LAST_SHARE * container.seconds)

    def deadlines(shares: tuple[float, float]) -> Deadlines:
        return Deadlines(*(started + share * container.seconds for share in shares))

    try:
        upload = read_upload(root / "submission", contents)
    except Unreadable as error:
        unscored = results.unscored_tests(questions, str(error))
        _write(root, results.upload_not_graded(str(error)), unscored)
        print(f"{results.NOT_GRADED}: {error}")
        return
    with nothing_left_running(), Sandbox(private=[root], frugal=True) as sandbox:
        print(f"Confinement: {sandbox.confinement}", flush=True)
        # Loaded once, and frozen, so that the forks which grade share these pages.
        _ = assignment.checks
        gc.freeze()
        release_library_pages()
        grade = partial(grade_in_time, upload, assignment, sandbox, container)
        public = grade(deadlines(PUBLIC_SHARES), public_only=True)
        visible = results.public_tests(upload.notes, public)
        _write(root, visible, results.unscored_tests(questions, results.UNFINISHED))
        full = grade(deadlines(FULL_SHARES), public_only=False)
        if full is None:
            print(f"{results.NOT_GRADED}: the notebook did not finish in time.")
            return
        total = results.scaled_total(full, assignment.master.scale)
        _write(root, visible, results.scored_tests(full), total)
        print(*results.staff_lines(full), sep="\n")


def _write(
    root: Path,
    visible: Sequence[results.Test],
    scored: Sequence[results.Test],
    total: float | None = None,
) -> None:
    """In one step, so that the file is whole whenever the container is stopped."""
    with replacing(root / "results" / "results.json") as draft:
        draft.write_bytes(results.results_json(visible, scored, total))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
