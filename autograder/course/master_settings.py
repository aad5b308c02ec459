"""The settings of a master: the assignment's, its files, and each question's and test's."""

import logging
import re
from dataclasses import fields, replace
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from autograder.course.master_cells import MasterCell, error_at, load_yaml
from autograder.course.otter_tests import OtterConfig, read_otter_config
from autograder.course.question import Seeding
from autograder.disk import LITTER, paths_under
from autograder.sandbox.wire.limits import Limits

log = logging.getLogger(__name__)
# These say how an answer is compared with the solution, and mean nothing to a check file.
COMPARING_KEYS = ("within", "ordered", "seeded", "all_or_nothing")
# For a master that is not Otter's.
INSTEAD_OF_OTTER_KEYS = {
    "generate": "`smac bundle` writes the autograder zip.",
    "seed": "Random answers are judged by their distribution, with no seed.",
    "solutions_pdf": "`smac build --solutions DIR` writes solution notebooks.",
    "runs_on": "`smac build --standalone DIR` writes notebooks for Colab.",
    "export_cell": "Students hand in the notebook itself.",
    "tests": "It is for a master with Otter's test cells.",
    "student_files": "List data under `files`.",
    "autograder_files": "hidden.py can read any file in its own folder.",
}
# In one that is, these set up Otter's environment, PDFs and own cells, and bear on no score.
IDLE_OTTER_KEYS = {
    *("requirements", "overwrite_requirements", "environment", "python_version", "run_tests"),
    *("exclude_conda_defaults", "channel_priority_strict", "solutions_pdf", "template_pdf"),
    *("init_cell", "check_all_cell", "export_cell", "save_environment", "ignore_modules"),
    *("variables", "show_question_points", "runs_on", "strip_solutions_from_all_cells"),
    *("suppress_no_tests_warning", "check_cell", "export"),
}
OTTERS_KEYS = {*IDLE_OTTER_KEYS, *INSTEAD_OF_OTTER_KEYS, "config_file", "plugins"}


def _as_text(value: object) -> object:
    """Turn a value back into text, since YAML reads `1970` as a number and `2027-01-31` as a date."""
    return value if isinstance(value, list | dict) else str(value)


# A field's description ends the sentence that a wrong or missing value gets.
Text = Annotated[str, BeforeValidator(_as_text), Field(description="takes text. Put it in quotes")]
Paths = Annotated[list[Text], Field(description="takes a list, such as `[data/a.csv]`")]
Flag = Annotated[bool, Field(description="must be true or false")]
OpenFlag = Annotated[bool | None, Field(description="must be true or false")]
Amount = Annotated[int | float, Field(ge=0, lt=1e12)]
Number = Annotated[Amount | None, Field(description="must be a number from 0 up")]
Seed = Annotated[int, Field(ge=0, description="must be a whole number")]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


Model = TypeVar("Model", bound=Settings)


def _make_limit_field(kind: object) -> Any:
    number, words = (int, "whole number") if kind is int else (int | float, "number")
    return number, Field(None, gt=0, lt=1e12, description=f"must be a {words} above 0")


LimitSettings: Any = create_model(
    "LimitSettings",
    __base__=Settings,
    **{f.name: _make_limit_field(f.type) for f in fields(Limits) if f.type in (int, float)},
)


class AssignmentSettings(Settings):
    name: Text = ""
    order: Number = None
    teaches: Text = ""
    files: Paths = []
    limits: LimitSettings = Field(default_factory=LimitSettings)
    lab: OpenFlag = None
    skip_examples: Flag = False


class SeedSettings(Settings):
    variable: str = Field(pattern=r"^\w+$", description="must be a variable's name")
    autograder_value: Seed
    student_value: Seed | None = Field(None, description="must be a whole number")


class TestsSettings(Settings):
    ok_format: Flag = True
    # Where Otter would keep students' tests.
    files: Any = None
    url_prefix: Any = None


class OtterSettings(AssignmentSettings):
    config_file: Text = ""
    student_files: Paths = []
    autograder_files: Paths = []
    plugins: list[Any] = Field([], description="takes a list")
    seed: SeedSettings | None = None
    tests: TestsSettings = Field(default_factory=TestsSettings)
    generate: bool | dict[str, Any] | None = None

    @property
    def grading(self) -> OtterConfig:
        """What `otter assign` would put in the autograder. Raises ValueError if we must refuse."""
        given = self.generate if isinstance(self.generate, dict) else {}
        return read_otter_config(given | {"plugins": self.plugins or given.get("plugins")})

    @property
    def seeding(self) -> Seeding | None:
        if seed := self.seed:
            return Seeding(seed.autograder_value, seed.variable, seed.student_value)
        return self.grading.seeding


class RubricSettings(Settings):
    points: Amount
    text: Text


class QuestionSettings(Settings):
    # The name goes into a cell id, which is short and ASCII.
    name: str = Field(
        pattern=r"^[A-Za-z0-9_]+([.-][A-Za-z0-9_]+)*$",
        max_length=50,
        description="must be given, with up to 50 letters, digits and _, like q1 or q1.2",
    )
    # With test cells it may also be a list with one for each, or `each: 2`.
    points: Amount | list[Amount] | dict[Literal["each"], Amount] = Field(
        1, description="must be a number above 0, or 0 for practice"
    )
    bonus: Flag = False
    hint: Text = ""
    manual: Flag = False
    rubric: list[RubricSettings] = Field([], description="takes a list of `{points: 1, text: ...}`")
    all_or_nothing: Flag = False
    within: Number = None
    ordered: OpenFlag = None
    seeded: Flag = False
    coincidence: Flag = False


class CaseSettings(Settings):
    points: Number = None
    hidden: OpenFlag = None
    success_message: Text = ""
    failure_message: Text = ""
    name: Text = ""


def read_assignment_settings(cell: MasterCell, *, from_otter: bool) -> OtterSettings:
    """Read the ASSIGNMENT CONFIG. Unless the master is Otter's, its keys keep their defaults."""
    if not from_otter and read_settings(cell, AssignmentSettings).name not in ("", cell.path.stem):
        raise error_at(cell, f"the name must be the folder's, `{cell.path.stem}`.", "name")
    settings = read_settings(cell, OtterSettings, from_otter=from_otter)
    if settings.config_file:
        if not (path := cell.path.parent / settings.config_file).is_file():
            raise error_at(cell, f"there is no file {path}.", "config_file")
        text = path.read_text("utf-8-sig", errors="replace")
        file = replace(cell, source=text, path=path, position=1)
        own = {key: getattr(settings, key) for key in settings.model_fields_set}
        settings = read_settings(file, OtterSettings, from_otter=True).model_copy(update=own)
    try:
        _ = settings.grading
    except ValueError as error:
        raise error_at(
            cell, f"this master {error}", "plugins" if settings.plugins else "generate"
        ) from None
    return settings


def read_settings(cell: MasterCell, model: type[Model], *, from_otter: bool = False) -> Model:
    """Read a cell's YAML as these settings. Like Otter, `from_otter` passes over unknown keys."""
    given = {}
    for key, value in load_yaml(cell).items():
        is_known = key in model.model_fields
        if from_otter and not is_known:
            if key not in IDLE_OTTER_KEYS:
                _warn_once(f"{cell.where()}: `{key}` does nothing, here or in Otter.")
        # A key with nothing after it counts as left out, unless that would mean a guess.
        elif value is not None or not is_known or isinstance(model.model_fields[key].default, int):
            given[key] = value
    try:
        return model.model_validate(given)
    except ValidationError as error:
        # A misspelt key comes first, since it also makes the right one missing.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        raise error_at(cell, *_explain_error(model, [*map(str, first["loc"])])) from None


@cache
def _warn_once(text: str) -> None:
    log.warning("Warning: %s", text)


def _explain_error(model: type[Settings], keys: list[str]) -> tuple[str, str]:
    """Say in plain words what is wrong at this path of keys, and give the key to point at."""
    key, *deeper = keys
    if (field := model.model_fields.get(key)) is None:
        instead = INSTEAD_OF_OTTER_KEYS.get(key, "")
        return f"`{key}` is not one of {', '.join(model.model_fields)}. {instead}".strip(), key
    nested = {"limits": LimitSettings, "seed": SeedSettings, "tests": TestsSettings}
    if deeper and key in nested:
        return _explain_error(nested[key], deeper)
    return f"`{key}` {field.description or 'takes `key: value` lines'}.", key


LIBRARY = Path(__file__).parents[2] / "smac"
STAFF_FILES = ("public.py", "hidden.py", "reference.py", "answers.py", "harmless.txt")
# In `assignments/`, the build's own files have these names.
TAKEN = re.compile(r"readme\.md|selfcheck(\.py|/.*)?|[^/]*\.ipynb", re.IGNORECASE)


def find_listed_files(cell: MasterCell, listed: list[str]) -> dict[str, Path]:
    """By the path that students open it by, each listed file and each file of a listed folder."""
    folder, files = cell.path.parent, dict[str, Path]()
    for entry in listed:
        path = PurePosixPath(entry.replace("\\", "/"))
        if PureWindowsPath(entry).anchor or ".." in path.parts:
            text = f"`{entry}` must be a path inside the assignment's folder, with no `..`."
            raise error_at(cell, text, "files")
        if (folder / path).is_dir():
            found = {p.relative_to(folder).as_posix(): p for p in paths_under(folder / path)}
            # The build hands the credit out by itself.
            found = {name: p for name, p in found.items() if p.name != "SOURCES.md"}
        else:
            places = [folder, LIBRARY] if path.parts[0] == "data" else [folder]
            found = {str(path): p / path for p in reversed(places) if (p / path).is_file()}
        if not found:
            raise error_at(cell, f"there is no file `{entry}` in {folder}.", "files")
        files |= found
    for name, source in files.items():
        if problem := _explain_refusal(name, source, folder):
            raise error_at(cell, f"`{name}` can't go to students: {problem}.", "files")
    return files


def _explain_refusal(name: str, source: Path, folder: Path) -> str:
    real, solutions = source.resolve(), folder.parent.resolve()
    masters = (f"{real.parent.name}.md".lower(), f"{real.parent.name}.ipynb".lower())
    if real.parent.parent == solutions and real.name.lower() in (*STAFF_FILES, *masters):
        return "it holds solutions or checks"
    if not LITTER.isdisjoint(PurePosixPath(name).parts):
        return "a program left it there, and it may hold solutions"
    # A link in `data` lets assignments share one large table.
    if not name.startswith("data/") and not real.is_relative_to(folder.resolve()):
        return "it is a link that leads out of the assignment's folder"
    if TAKEN.fullmatch(name):
        return "the build needs that name. Put it in a folder, such as `data`"
    return ""
