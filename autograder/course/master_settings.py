"""The settings in a master's marker cells: the assignment's, and each question's."""

import math
from dataclasses import fields
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from autograder.course.listed_files import listed_files
from autograder.course.master_cells import MasterCell, error_at
from autograder.course.question import Question, RubricItem
from autograder.course.settings_cell import Settings, read_settings
from autograder.sandbox.wire.limits import Limits

# Ends the name of the hand-marked part of a question that also has checks.
BY_HAND = "_by_hand"


def _as_text(value: object) -> object:
    """YAML reads `1970` as a number and `2027-01-31` as a date, where the writer meant words."""
    return value if isinstance(value, list | dict) else str(value)


Text = Annotated[str, BeforeValidator(_as_text)]
Amount = Annotated[int | float, Field(ge=0, lt=1e12)]


def _limit(name: str, kind: object) -> Any:
    number, words = (int, "whole number") if kind is int else (int | float, "number")
    return number, Field(None, gt=0, lt=1e12, description=f"`{name}` must be a {words} above 0.")


LimitSettings: Any = create_model(
    "LimitSettings",
    __base__=Settings,
    **{each.name: _limit(each.name, each.type) for each in fields(Limits)},
)


class AssignmentSettings(Settings):
    name: Text = Field("", description="the name must be the folder's.")
    order: Amount | None = Field(None, description="`order` must be a number.")
    teaches: Text = Field("", description="`teaches` takes a line of text. Put it in quotes.")
    files: list[Text] = Field([], description="`files` takes a list, such as `[data/a.csv]`.")
    limits: LimitSettings | None = Field(None, description="`limits` takes `name: number` lines.")


class RubricSettings(Settings):
    points: Amount
    text: Text


class QuestionSettings(Settings):
    # The name goes into a cell id, which is short and ASCII.
    name: str = Field(
        pattern=r"^[A-Za-z_][A-Za-z0-9_]{0,49}$",
        description="the question needs a `name` of up to 50 letters, digits and _.",
    )
    points: Amount = Field(1, description="`points` must be a number above 0, or 0 for practice.")
    bonus: bool = Field(False, description="`bonus` must be true or false.")
    hint: Text = Field("", description="`hint` takes text. Put it in quotes.")
    manual: bool = Field(False, description="`manual` must be true or false.")
    rubric: list[RubricSettings] = Field(
        [], description="`rubric` takes a list of `{points: 1, text: ...}`."
    )


def read_config(cell: MasterCell) -> dict[str, Any]:
    settings = read_settings(cell, AssignmentSettings)
    if settings.name not in ("", cell.path.stem):
        raise error_at(cell, f"the name must be the folder's, `{cell.path.stem}`.", "name")
    limits = settings.limits.model_dump(exclude_unset=True) if settings.limits else {}
    return {
        "limits": Limits(**limits),
        "files": listed_files(cell, settings.files),
        "order": settings.order,
        "teaches": " ".join(settings.teaches.split()),
    }


def read_questions(cell: MasterCell, own: list[MasterCell]) -> list[Question]:
    """The question that `cell` begins and `own` are the cells of; two if a TA marks a part."""
    settings = read_settings(cell, QuestionSettings)
    name, points = settings.name, settings.points
    solution = [each for each in own if each.block == "solution"]
    if not solution:
        raise error_at(cell, f"`{name}` has no SOLUTION block, or an empty one.")
    if settings.bonus and not points:
        raise error_at(cell, "a bonus question needs `points` above 0.", "bonus")
    in_code = settings.manual and any(each.kind == "code" for each in solution)
    rubric = tuple(RubricItem(item.points, item.text) for item in settings.rubric)
    by_hand = round(math.fsum(item.points for item in rubric), 9) if rubric else points
    rest = round(points - by_hand, 9)
    if rubric and (not settings.manual or rest < 0 or (rest and not in_code)):
        text = "a rubric needs `manual: true` and must add up to `points`, or for code to less."
        raise error_at(cell, text, "rubric")
    prompt = [each.source for each in own if each.block is None and each.kind == "markdown"]
    shared: dict[str, Any] = {
        "where": cell.where(),
        "prompt": "\n\n".join(prompt),
        "bonus": settings.bonus,
    }
    hint = settings.hint.strip()
    as_given = "\n\n".join(each.source for each in solution)
    if not settings.manual:
        return [Question(name, points, False, model_answer=as_given, hint=hint, **shared)]
    for_marker = "\n\n".join(each.as_markdown for each in solution)
    marked: dict[str, Any] = shared | {
        "rubric": rubric,
        "model_answer": for_marker,
        "in_code": in_code,
    }
    if not rest:
        return [Question(name, points, True, hint=hint, **marked)]
    return [
        Question(name, rest, False, model_answer=as_given, hint=hint, **shared),
        Question(name + BY_HAND, by_hand, True, part_of=name, **marked),
    ]
