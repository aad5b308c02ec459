"""Everything that students get besides the notebooks, by its path inside `assignments/`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from pprint import pformat

import jinja2

import autograder.kit
from autograder.course.assignments import Assignment, Course
from autograder.course.master import Master
from autograder.course.question import Question
from autograder.disk import Files, files_under

LIVE_IMPORTS = """from selfcheck.core.live import Case, LiveTest
from selfcheck.protocol.live import CaseCode"""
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


def kit_files() -> Files:
    kit = Path(autograder.kit.__file__).parent
    files = files_under(kit, "selfcheck")
    return files | {"selfcheck/public/__init__.py": b'"""The public checks of each notebook."""\n'}


def assignment_files(assignment: Assignment) -> Files:
    """Its public checks and its data."""
    # It loads pandas, which `smac new` and `smac init` can do without.
    from autograder.authoring.public.students_copy import students_copy

    source = students_copy(assignment.folder / "public.py")
    source += _question_tables(assignment.master.questions) + _public_tests(assignment.master)
    files = {name: path.read_bytes() for name, path in assignment.master.files.items()}
    for name, path in assignment.master.files.items():
        # The credit for a data set goes wherever the data set goes.
        if (credit := path.with_name("SOURCES.md")).is_file():
            own = path.is_relative_to(assignment.folder)
            beside = f"SOURCES-{assignment.name}.md" if own else credit.name
            files[Path(name).with_name(beside).as_posix()] = credit.read_bytes()
    return files | {f"selfcheck/public/{assignment.name}.py": source.encode()}


def _question_tables(questions: Sequence[Question]) -> str:
    """What the student's `grader` knows of the questions, as Python."""
    asked = [each for each in questions if not each.part_of]
    with_points = {each.asked_as for each in questions if each.points}
    tables: dict[str, Mapping[str, object]] = {
        "IS_WRITTEN": {each.name: each.written for each in asked},
        "CODE_BY_HAND": {each.asked_as: True for each in questions if each.in_code},
        "PRACTICE": {each.name: True for each in asked if each.name not in with_points},
        "BONUS": {each.name: True for each in asked if each.bonus},
        "HINTS": {each.name: each.hint for each in asked if each.hint},
    }
    lines = (f"{name} = {pformat(rows, sort_dicts=False)}" for name, rows in tables.items() if rows)
    return "\n".join(["\n\n# fmt: off", *lines, ""])


def _public_tests(master: Master) -> str:
    """The public cases of the master's test cells, as Python."""
    parts = {name: test.public_part for name, test in master.tests.items()}
    rows = "".join(f"    {name!r}: {test!r},\n" for name, test in parts.items() if test.cases)
    return f"{LIVE_IMPORTS}\n\nTESTS = {{\n{rows}}}\n" if rows else ""


def syllabus(course: Course, notebooks: Mapping[str, bytes]) -> bytes:
    """`solutions/syllabus.md`, with a table of the given handouts, which are keyed by name."""
    about = [(name, json.loads(data)["metadata"]["smac"]) for name, data in notebooks.items()]
    about.sort(key=lambda each: (each[1]["order"] is None, each[1]["order"], each[0]))
    path = course.root / "solutions" / "syllabus.md"
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else "# Notebooks\n"
    text = text if TABLE_PLACE in text else f"{text}\n{TABLE_PLACE}\n"
    return text.replace(TABLE_PLACE, SYLLABUS_TABLE.render(notebooks=about).rstrip()).encode()
