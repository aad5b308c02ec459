"""One class that holds every accident and shortcut, in the code and in the files."""

import json
from dataclasses import replace

from tests.file_cases import FILE_LIMITS, write_file_cases
from tests.grading.cases import ACCIDENTS, HANDOUT, SHORTCUTS, SPACE_LIMITS, WRONG_GAUSS, gauss
from tests.support import CORE, copy_course, notebook_text, save, worked


def write_class(course, cases, **limits):
    """Makes a course in which all but one assignment have these limits. Gives the class's folder."""
    copy_course(course, CORE[:-1], **limits)
    copy_course(course, CORE[-1:])
    folder = course / "class"
    for name, case in cases.items():
        cells = [
            replace(cell, source=cell.source.replace("COURSE", str(course))) for cell in case.cells
        ]
        save(folder / name / "work.ipynb", cells)
    save(folder / "zz-graded-last" / "work.ipynb", worked("gauss_sums"))
    return folder


def write_messy_class(course):
    folder = write_class(course, ACCIDENTS | SHORTCUTS, **SPACE_LIMITS, **FILE_LIMITS)
    (course / "ta-notes.txt").write_text("private")
    notebooks = (worked("gauss_sums"), HANDOUT, gauss(WRONG_GAUSS))
    write_file_cases(folder, course / "outside", *map(json.loads, map(notebook_text, notebooks)))
    return folder
