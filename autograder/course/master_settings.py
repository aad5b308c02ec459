"""The settings in a master's marker cells: the assignment's, and each question's."""

import math
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model

from autograder.course.formats.otter_keys import OtterSettings, grading_settings
from autograder.course.listed_files import listed_files
from autograder.course.master_cells import MasterCell, error_at
from autograder.course.question import Question, RubricItem
from autograder.course.settings_cell import Amount, Settings, Text, read_settings
from autograder.sandbox.wire.limits import Limits

if TYPE_CHECKING:
    from autograder.kit.live import LiveTest

# Ends the name of the hand-marked part of a question that also has checks.
BY_HAND = "_by_hand"
POINTS_RULE = "`points` must be a number above 0, or 0 for practice."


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


class OtterAssignmentSettings(AssignmentSettings, OtterSettings):
    pass


class RubricSettings(Settings):
    points: Amount
    text: Text


class QuestionSettings(Settings):
    # The name goes into a cell id, which is short and ASCII.
    name: str = Field(
        pattern=r"^[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*$",
        max_length=50,
        description="the question needs a `name` of up to 50 letters, digits and _, like q1 or q1.2.",
    )
    # With test cells it may also be a list with one for each, or `each: 2`.
    points: Amount | list[Amount] | dict[Literal["each"], Amount] = Field(
        1, description=POINTS_RULE
    )
    bonus: bool = Field(False, description="`bonus` must be true or false.")
    hint: Text = Field("", description="`hint` takes text. Put it in quotes.")
    manual: bool = Field(False, description="`manual` must be true or false.")
    rubric: list[RubricSettings] = Field(
        [], description="`rubric` takes a list of `{points: 1, text: ...}`."
    )
    all_or_nothing: bool = Field(False, description="`all_or_nothing` must be true or false.")


def _with_config_file(cell: MasterCell) -> OtterAssignmentSettings:
    settings = read_settings(cell, OtterAssignmentSettings)
    if not settings.config_file:
        return settings
    if not (path := cell.path.parent / settings.config_file).is_file():
        raise error_at(cell, f"there is no file {path}.", "config_file")
    text = path.read_text("utf-8-sig", errors="replace")
    shared = read_settings(replace(cell, source=text, path=path, position=1), type(settings))
    return read_settings(cell, type(settings), shared.model_dump(exclude_unset=True))


def read_config(cell: MasterCell) -> dict[str, Any]:
    if cell.from_otter:
        # Otter's name for an assignment need not be its file's.
        otters = _with_config_file(cell)
        files = [*otters.files, *otters.student_files]
        return _own_fields(cell, otters, files) | grading_settings(cell, otters)
    settings = read_settings(cell, AssignmentSettings)
    if settings.name not in ("", cell.path.stem):
        raise error_at(cell, f"the name must be the folder's, `{cell.path.stem}`.", "name")
    return _own_fields(cell, settings, settings.files)


def _own_fields(cell: MasterCell, settings: AssignmentSettings, files: list[str]) -> dict[str, Any]:
    limits = settings.limits.model_dump(exclude_unset=True) if settings.limits else {}
    return {
        "limits": Limits(**limits),
        "files": listed_files(cell, files),
        "order": settings.order,
        "teaches": " ".join(settings.teaches.split()),
    }


def read_test(cell: MasterCell, own: list[MasterCell], *, ok_format: bool) -> "LiveTest | None":
    """The Otter test of the question that `cell` begins, if it has test cells.

    Otter leaves a question with no tests unscored. So it has an empty one, unless a TA or the
    folder's kit checks may be meant to score it.
    """
    cells = [each for each in own if each.block == "tests" and each.kind == "code"]
    if not cell.from_otter:
        return None
    from autograder.course.formats.otter_cells import read_test_cells
    from autograder.kit.live import LiveTest

    settings = read_settings(cell, QuestionSettings)
    if not cells:
        has_checks = any(cell.path.with_name(it).is_file() for it in ("public.py", "hidden.py"))
        return None if settings.manual or has_checks else LiveTest(())
    points = settings.points if "points" in settings.model_fields_set else None
    rules = {"points": points, "all_or_nothing": settings.all_or_nothing}
    return read_test_cells(cells, cell, rules, ok_format=ok_format)


def read_questions(
    cell: MasterCell, own: list[MasterCell], test: "LiveTest | None"
) -> list[Question]:
    """The question that `cell` begins and `own` are the cells of; two if a TA marks a part."""
    settings = read_settings(cell, QuestionSettings)
    name, points = settings.name, round(test.points, 9) if test else settings.points
    if not isinstance(points, int | float):
        raise error_at(cell, POINTS_RULE, "points")
    if settings.all_or_nothing and not test:
        text = "`all_or_nothing` is for test cells. With checks, give all but one `weight=0`."
        raise error_at(cell, text, "all_or_nothing")
    solution = [each for each in own if each.block == "solution"]
    has_place = any(each.block == "prompt" for each in own) if settings.manual else test
    if not (solution or (cell.from_otter and has_place)):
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
    if test and not in_code:
        raise error_at(
            cell, "an answer in prose can't have tests. Give them a question of their own."
        )
    # Tests of an answer that a TA marks in full are only for the student's own use.
    if not (rest or test):
        return [Question(name, points, True, hint=hint, **marked)]
    return [
        Question(name, rest, False, model_answer=as_given, hint=hint, **shared),
        Question(name + BY_HAND, by_hand, True, part_of=name, **marked),
    ]
