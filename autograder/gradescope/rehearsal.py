"""The last step of `setup.sh`: grade the blank handout.

An image that can't grade then fails to build, before any student meets it. This also leaves
bytecode and Matplotlib's list of fonts in the image, which every submission would otherwise make.
"""

import sys
from pathlib import Path

from autograder.gradescope.contents import read_contents
from autograder.grading.engine import grade
from autograder.sandbox.host.launcher import Sandbox


def rehearse(root: Path) -> None:
    assignment = read_contents(root / "source").assignment
    with Sandbox(private=[root]) as sandbox:
        result = grade(assignment.handout, assignment, sandbox)
    errors = [error for cell in result.cells for error in cell.errors]
    problems = [error for error in errors if "ModuleNotFoundError" in error]
    problems += [each.text for each in result.attention if each.kind == "fault"]
    if problems:
        sys.exit("\n".join([f"This image can't grade {assignment.name}.", *problems]))
    print(f"Ready to grade {assignment.name}. Confinement: {result.confinement}")


if __name__ == "__main__":
    rehearse(Path(sys.argv[1]))
