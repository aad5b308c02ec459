"""The settings in a master's marker cells: the assignment's, and each question's."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from autograder.course.master_cells import MasterCell, error_at
from autograder.course.question import Question, RubricItem
from autograder.errors import UserError
from autograder.sandbox.wire.limits import Limits

# A question's name goes into a cell id, which is short and ASCII.
QUESTION_NAME = re.compile(r"[A-Za-z_]\w{0,49}", re.ASCII)
QUESTION_KEYS = ("name", "points", "manual", "rubric")
CONFIG_KEYS = ("name", "order", "teaches", "files", "limits")
INSTEAD_OF_OTTER_KEYS = {
    "generate": "`smac bundle` writes the autograder zip.",
    "seed": "Random answers are judged by their distribution, with no seed.",
    "solutions_pdf": "`smac build --solutions DIR` writes solution notebooks.",
    "runs_on": "`smac build --standalone DIR` writes notebooks for Colab.",
    "export_cell": "Students hand in the notebook itself.",
    "tests": "Checks go in public.py and hidden.py.",
    "student_files": "List data under `files`.",
    "autograder_files": "hidden.py can read any file in its own folder.",
    "all_or_nothing": "Give the question one hidden check, or give the others `weight=0`.",
}


def _settings(cell: MasterCell, known: tuple[str, ...]) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(cell.source) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{cell.where(line)}: this is not valid YAML: {error.problem}.") from None
    if not isinstance(settings, dict):
        raise error_at(cell, "write each setting as `key: value` on a line of its own.")
    for key in settings:
        if key not in known:
            advice = INSTEAD_OF_OTTER_KEYS.get(key, "")
            text = f"`{key}` is not one of {', '.join(known)}. {advice}"
            raise error_at(cell, text.strip(), str(key))
        if len(re.findall(rf"^{key}\s*:", cell.source, re.MULTILINE)) > 1:
            raise error_at(cell, f"`{key}` is given twice.", key)
    return settings


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e12


def read_config(cell: MasterCell) -> dict[str, Any]:
    settings = _settings(cell, CONFIG_KEYS)
    if settings.get("name", cell.path.stem) != cell.path.stem:
        raise error_at(cell, f"the name must be the folder's, `{cell.path.stem}`.", "name")
    limits, names = settings.get("limits") or {}, settings.get("files") or []
    if not isinstance(limits, dict) or not isinstance(names, list):
        raise error_at(cell, "`limits` takes `name: number` lines, and `files` takes a list.")
    kinds = {each.name: each.type for each in fields(Limits)}
    for key, value in limits.items():
        if key not in kinds:
            raise error_at(cell, f"`{key}` is not one of {', '.join(kinds)}.", str(key))
        if not (_is_amount(value) and value > 0) or (kinds[key] is int and type(value) is not int):
            kind = "whole number" if kinds[key] is int else "number"
            raise error_at(cell, f"`{key}` must be a {kind} above 0.", key)
    if not _is_amount(settings.get("order", 0)):
        raise error_at(cell, "`order` must be a number.", "order")
    return {
        "limits": Limits(**limits),
        "files": {Path(str(name)).as_posix(): _data_file(cell, str(name)) for name in names},
        "order": settings.get("order"),
        "teaches": " ".join(str(settings.get("teaches") or "").split()),
    }


def _data_file(cell: MasterCell, name: str) -> Path:
    """A file in the assignment's own data folder, or one of the data sets of `smac`."""
    library = Path(__file__).parents[2] / "smac"
    if Path(name).parts[:1] != ("data",) or ".." in Path(name).parts:
        raise error_at(cell, f"`{name}` must be in the `data` folder.", "files")
    for folder in (cell.path.parent, library):
        if (folder / name).is_file():
            return folder / name
    raise error_at(cell, f"there is no file `{name}` in {cell.path.parent}.", "files")


def read_question(cell: MasterCell, taken: list[str]) -> Question:
    settings = _settings(cell, QUESTION_KEYS)
    name, points = settings.get("name"), settings.get("points", 1)
    written, rubric = settings.get("manual", False), settings.get("rubric", [])
    if not isinstance(name, str) or not QUESTION_NAME.fullmatch(name):
        raise error_at(
            cell, "the question needs a `name` of up to 50 letters, digits and _.", "name"
        )
    if name in taken:
        raise error_at(cell, f"there is already a question called `{name}`.", "name")
    if not _is_amount(points) or points == 0:
        raise error_at(cell, "`points` must be a number above 0.", "points")
    if not isinstance(written, bool):
        raise error_at(cell, "`manual` must be true or false.", "manual")
    if not isinstance(rubric, list) or not all(
        isinstance(item, dict) and set(item) == {"points", "text"} and _is_amount(item["points"])
        for item in rubric
    ):
        raise error_at(cell, "`rubric` takes a list of `{points: 1, text: ...}`.", "rubric")
    items = tuple(RubricItem(item["points"], str(item["text"])) for item in rubric)
    if items and (not written or abs(sum(item.points for item in items) - points) > 1e-9):
        raise error_at(cell, "a rubric needs `manual: true` and must add up to `points`.", "rubric")
    return Question(name, points, written, cell.where(), items)
