"""Read the YAML of a marker cell into a model, with errors that name the line in plain words."""

from typing import TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from autograder.course.master_cells import MasterCell, error_at
from autograder.errors import UserError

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


class Settings(BaseModel):
    """Each field's description is the sentence that a wrong or missing value gets."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


Model = TypeVar("Model", bound=Settings)


def read_settings(cell: MasterCell, model: type[Model]) -> Model:
    try:
        given = yaml.safe_load(cell.source) or {}
        _refuse_repeats(cell, yaml.compose(cell.source, yaml.SafeLoader))
    except (yaml.YAMLError, ValueError) as error:  # ValueError is for a date such as 2027-13-01
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = cell.where(mark.line + 1 if mark else 1)
        raise UserError(f"{where}: this is not valid YAML: {problem}.") from None
    if not isinstance(given, dict):
        raise error_at(cell, "write each setting as `key: value` on a line of its own.")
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
