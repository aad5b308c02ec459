"""One class that holds every accident and shortcut, in the code and in the files."""

import json
from dataclasses import replace

from tests.file_cases import FILE_LIMITS, write_file_cases
from tests.grading.cases import ACCIDENTS, HANDOUT, LIMITS, SHORTCUTS, WRONG_GAUSS, gauss
from tests.support import CORE, copy_course, notebook_text, save, worked


def write_messy_class(course):
    """Makes `course` a course with low limits, and gives the class's folder inside it."""
    copy_course(course, CORE[:-1], **LIMITS, **FILE_LIMITS)
    copy_course(course, ["estimate_pi"])
    (course / "ta-notes.txt").write_text("private")
    folder = course / "class"
    for name, case in {**ACCIDENTS, **SHORTCUTS}.items():
        cells = [
            replace(cell, source=cell.source.replace("COURSE", str(course))) for cell in case.cells
        ]
        save(folder / name / "work.ipynb", cells)
    notebooks = (worked("gauss_sums"), HANDOUT, gauss(WRONG_GAUSS))
    write_file_cases(folder, course / "outside", *map(json.loads, map(notebook_text, notebooks)))
    save(folder / "zz-graded-last" / "work.ipynb", worked("gauss_sums"))
    return folder
