"""Read the YAML of a marker cell into a model, with errors that name the line in plain words."""

import logging
from functools import cache
from typing import Annotated, Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from autograder.course.master_cells import MasterCell, error_at
from autograder.errors import UserError

log = logging.getLogger(__name__)
# For a master that has no test cells.
INSTEAD_OF_OTTER_KEYS = {
    "generate": "`smac bundle` writes the autograder zip.",
    "seed": "Random answers are judged by their distribution, with no seed.",
    "solutions_pdf": "`smac build --solutions DIR` writes solution notebooks.",
    "runs_on": "`smac build --standalone DIR` writes notebooks for Colab.",
    "export_cell": "Students hand in the notebook itself.",
    "tests": "It is for a master with a TESTS block.",
    "student_files": "List data under `files`.",
    "autograder_files": "hidden.py can read any file in its own folder.",
    "all_or_nothing": "Give the question one hidden check, or give the others `weight=0`.",
}
# In one that has, these set up Otter's environment, PDFs and own cells, and bear on no score.
IDLE_OTTER_KEYS = {
    *("requirements", "overwrite_requirements", "environment", "python_version", "run_tests"),
    *("exclude_conda_defaults", "channel_priority_strict", "solutions_pdf", "template_pdf"),
    *("init_cell", "check_all_cell", "export_cell", "save_environment", "ignore_modules"),
    *("variables", "show_question_points", "runs_on", "strip_solutions_from_all_cells"),
    *("suppress_no_tests_warning", "check_cell", "export"),
}


def _as_text(value: object) -> object:
    """YAML reads `1970` as a number and `2027-01-31` as a date, where the writer meant words."""
    return value if isinstance(value, list | dict) else str(value)


Text = Annotated[str, BeforeValidator(_as_text)]
Amount = Annotated[int | float, Field(ge=0, lt=1e12)]


class Settings(BaseModel):
    """Each field's description is the sentence that a wrong or missing value gets."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


Model = TypeVar("Model", bound=Settings)


def read_settings(
    cell: MasterCell, model: type[Model], beneath: dict[str, Any] | None = None
) -> Model:
    """`beneath` has values for the keys that the cell leaves out."""
    try:
        node = yaml.compose(cell.source, yaml.SafeLoader)
        _refuse_repeats(cell, node)
        given = (node and yaml.SafeLoader("").construct_document(node)) or {}
    except (yaml.YAMLError, ValueError) as error:  # ValueError is for a date such as 2027-13-01
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = cell.where(mark.line + 1 if mark else 1)
        raise UserError(f"{where}: this is not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise error_at(cell, "write each setting as `key: value` on a line of its own.")
    given = (beneath or {}) | given
    for key in given.keys() - model.model_fields.keys() if cell.from_otter else ():
        if key not in IDLE_OTTER_KEYS:
            _warn_once(str(error_at(cell, f"`{key}` does nothing, here or in Otter.", str(key))))
        del given[key]
    # A key with nothing after it counts as left out, unless that would mean a guess.
    unset = {key for key, field in model.model_fields.items() if field.default in (None, "", [])}
    try:
        return model.model_validate(
            {key: value for key, value in given.items() if value is not None or key not in unset}
        )
    except ValidationError as error:
        # A misspelt key comes first, since it also makes the right one missing.
        first = min(error.errors(), key=lambda each: each["type"] == "missing")
        raise _in_plain_words(cell, model, first) from None


@cache
def _warn_once(text: str) -> None:
    log.warning("Warning: %s", text)


def _refuse_repeats(cell: MasterCell, node: yaml.Node | None) -> None:
    """YAML would keep the last of them, in silence."""
    parts = node.value if isinstance(node, yaml.SequenceNode) else []
    if isinstance(node, yaml.MappingNode):
        parts = [value for _, value in node.value]
        for key, _ in node.value:
            if sum(other.value == key.value for other, _ in node.value) > 1:
                where = cell.where(key.start_mark.line + 1)
                raise UserError(f"{where}: `{key.value}` is given twice.")
    for part in parts:
        # An alias may lead back up to what holds it.
        if node and part.start_mark.index > node.start_mark.index:
            _refuse_repeats(cell, part)


def _in_plain_words(cell: MasterCell, model: type[Settings], error: ErrorDetails) -> UserError:
    key, *deeper = map(str, error["loc"])
    if (field := model.model_fields.get(key)) is None:
        text = f"`{key}` is not one of {', '.join(model.model_fields)}."
        return error_at(cell, f"{text} {INSTEAD_OF_OTTER_KEYS.get(key, '')}".strip(), key)
    inner = next(iter(get_args(field.annotation)), None)
    if deeper and field.default is None and isinstance(inner, type) and issubclass(inner, Settings):
        return _in_plain_words(cell, inner, {**error, "loc": error["loc"][1:]})
    return error_at(cell, str(field.description), key)
