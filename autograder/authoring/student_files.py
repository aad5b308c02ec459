"""Everything that students get besides the notebooks, by its path inside `assignments/`."""

import io
import json
import zipfile
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from pprint import pformat

import jinja2

import autograder.kit
from autograder.course.assignments import Course, OwnAssignment
from autograder.course.master import Master
from autograder.disk import Files, files_under
from autograder.sandbox.host.launcher import Sandbox

LOADER = '''"""The checks that you run in your notebooks. Keep this folder beside them."""

import contextlib
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

# Python would compile a zip anew at every start, so it is unpacked once if that can be done.
_packed = Path(__file__).with_name("kit.zip")
_unpacked = _packed.with_name("__pycache__") / str(zlib.crc32(_packed.read_bytes()))
if not (_unpacked.exists() or sys.dont_write_bytecode):
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=_unpacked.parent) as _draft:
        shutil.unpack_archive(_packed, Path(_draft, "whole"))
        Path(_draft, "whole").rename(_unpacked)
__path__ += [str(_unpacked), str(_packed)]

from .kit import *
{imports}

# Public checks that were built by version 0.2 import from these two modules.
sys.modules["selfcheck.core.live"] = sys.modules["selfcheck.protocol.live"] = sys.modules[__name__]
'''
TABLE_PLACE = "<!-- notebooks -->"
SYLLABUS_TABLE = jinja2.Template(
    "| | Notebook | What it teaches | Points |\n|--:|---|---|--:|\n"
    "{% for name, about in notebooks %}"
    "| {{ loop.index }} | [{{ about.title }}]({{ name }}.ipynb) "
    "| {{ about.teaches | replace('|', '&#124;') }} "
    "| {{ '%g' % about.points }} |\n"
    "{% endfor %}"
)


def save(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def make_kit_files() -> Files:
    """Pack the kit's source as one zip, beside the package that imports it from there."""
    from autograder.authoring.public_checks import KIT_CLASSES
    from autograder.kit.solution import make_check

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files_under(Path(autograder.kit.__file__).parent, "kit").items():
            # With no date and no compression, every machine writes the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data)
    imports = "\n".join(
        f"from {kind.__module__.removeprefix('autograder')} import {kind.__name__}"
        for kind in (*KIT_CLASSES, make_check)
    )
    return {
        "selfcheck/__init__.py": LOADER.format(imports=imports).encode(),
        "selfcheck/kit.zip": packed.getvalue(),
    }


def write_public_checks(assignment: OwnAssignment, sandbox: Sandbox) -> Files:
    """Write the module that `grader.check` runs: `public.py`, and the checks that the master holds."""
    # These load pandas, which `smac new` and `smac init` can do without.
    from autograder.authoring.public_checks import write_rules, write_students_copy
    from autograder.grading.solution import read_solution

    source = write_students_copy(assignment.folder / "public.py")
    source += _write_question_tables(assignment) + _write_public_tests(assignment.master)
    source += write_rules(read_solution(assignment, sandbox).values())
    return {name_public_checks(assignment): source.encode()}


def name_public_checks(assignment: OwnAssignment) -> str:
    return f"selfcheck/public/{assignment.name}.py"


def collect_data(assignment: OwnAssignment) -> Files:
    """Collect the files that a master lists, and their credits."""
    files = {name: path.read_bytes() for name, path in assignment.master.files.items()}
    for name, path in assignment.master.files.items():
        # The credit for a data set goes wherever the data set goes.
        if (credit := path.with_name("SOURCES.md")).is_file():
            own = path.is_relative_to(assignment.folder)
            beside = f"SOURCES-{assignment.name}.md" if own else credit.name
            files[Path(name).with_name(beside).as_posix()] = credit.read_bytes()
    return files


def _write_question_tables(assignment: OwnAssignment) -> str:
    """Write what the student's `grader` knows of the questions, as Python."""
    questions = assignment.master.questions
    asked = [q for q in questions if not q.part_of]
    names = [(q.name, set(assignment.asked_names.get(q.name, ()))) for q in asked]
    with_points = {q.asked_as for q in questions if q.points}
    tables: dict[str, Mapping[str, object]] = {
        "IS_WRITTEN": {q.name: q.written for q in asked},
        "CODE_BY_HAND": {q.asked_as: True for q in questions if q.in_code},
        "PRACTICE": {q.name: True for q in asked if q.name not in with_points},
        "BONUS": {q.name: True for q in asked if q.bonus},
        "HINTS": {q.name: q.hint for q in asked if q.hint},
        "CHANGED_BY": {
            first: later for (first, own), (later, other) in combinations(names, 2) if own & other
        },
    }
    lines = (f"{name} = {pformat(rows, sort_dicts=False)}" for name, rows in tables.items() if rows)
    return "\n".join(["\n\n# fmt: off", *lines, ""])


def _write_public_tests(master: Master) -> str:
    """Write the public cases of the master's test cells, as Python."""
    parts = {name: test.public_part for name, test in master.tests.items()}
    rows = "".join(f"    {name!r}: {test!r},\n" for name, test in parts.items() if test.cases)
    return (
        f"from selfcheck import Case, CaseCode, LiveTest\n\nTESTS = {{\n{rows}}}\n" if rows else ""
    )


def write_syllabus(course: Course, notebooks: Mapping[str, bytes]) -> bytes:
    """Write `solutions/syllabus.md` with a table of the given handouts, which are keyed by name."""
    about = [(name, json.loads(data)["metadata"]["smac"]) for name, data in notebooks.items()]
    about.sort(key=lambda pair: (pair[1]["order"] is None, pair[1]["order"], pair[0]))
    path = course.root / "solutions" / "syllabus.md"
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else "# Notebooks\n"
    text = text if TABLE_PLACE in text else f"{text}\n{TABLE_PLACE}\n"
    return text.replace(TABLE_PLACE, SYLLABUS_TABLE.render(notebooks=about).rstrip()).encode()
