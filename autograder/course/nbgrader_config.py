"""Read a course's `nbgrader_config.py` without running it.

Each setting is honoured, or known to change no score, or refused by name.
"""

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from autograder.errors import UserError

FILE_NAME = "nbgrader_config.py"
EXECUTE = ("Execute", "ExecutePreprocessor", "NotebookClient")
# Patterns for the settings that can change no score.
IDLE = (
    # Handing out, collecting, feedback, export and the programs themselves.
    *("Exchange*.*", "*App.*", "Application.*", "NbGrader.log*", "NbGraderAPI.*", "Validator.*"),
    *("Authenticator.*", "*AuthPlugin.*", "*ExportPlugin.*", "ExtractorPlugin.*", "*Exporter.*"),
    *("FileNameCollectorPlugin.*", "FormgradeExtension.*", "*Feedback.*", "GenerateSolution.*"),
    *("GetGrades.*", "LimitOutput.*", "LockCells.*", "InstantiateTests.*"),
    *("*.force", "*.permissions", "*.create_assignment", "*.create_student", "*.no_database"),
    *("*.enforce_metadata", "ClearMarkScheme.check_attachment_leakage"),
    # Where things are kept, and whose work is graded.
    *("CourseDirectory.*_directory", "CourseDirectory.root", "CourseDirectory.db_url"),
    *("CourseDirectory.course_id", "CourseDirectory.assignment_id", "CourseDirectory.student_id*"),
    *("CourseDirectory.include", "CourseDirectory.max_*_size", "CourseDirectory.groupshared"),
    *("NbGrader.course_id", "NbGrader.db_*", "CourseDirectory.db_*"),
    # A deleted cell is always put back.
    *("OverwriteCells.add_missing_cells", "OverwriteCells.missing_cell_notification"),
    # How nbgrader talks to its kernel.
    *(
        f"{section}.{name}"
        for section in EXECUTE
        for name in (
            *("*_timeout", "shell_timeout_interval", "execute_retries", "kernel_name"),
            *("ipython_hist_file", "record_timing", "shutdown_kernel", "store_widget_state"),
        )
    ),
)
# These change nothing while they have nbgrader's default value.
DEFAULTS = {
    "LateSubmissionPlugin.penalty_method": "none",
    "CourseDirectory.notebook_id": "*",
    "CourseDirectory.directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
    **{f"{section}.allow_errors": True for section in EXECUTE},
}
LATE_SECTIONS = ("LateSubmissionPlugin", "AssignLatePenalties")
# Other ways in which the file could reach a notebook's run.
INDIRECT = re.compile(r"environ(?=\[.*\] [+]?= |\.update|\.setdefault)|putenv|load_subconfig")


def _setting(default: Any, *names: str) -> Any:
    """Make a field that is read from the first of these settings that is given."""
    return Field(default, validation_alias=AliasChoices(*names))


class NbgraderConfig(BaseModel):
    """The settings that are honoured, with nbgrader's defaults and its spelling."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    begin_solution: str = _setting("BEGIN SOLUTION", "ClearSolutions.begin_solution_delimeter")
    end_solution: str = _setting("END SOLUTION", "ClearSolutions.end_solution_delimeter")
    code_stubs: dict[str, str] = _setting({}, "ClearSolutions.code_stub")
    text_stub: str = _setting("YOUR ANSWER HERE", "ClearSolutions.text_stub")
    begin_hidden: str = _setting("BEGIN HIDDEN TESTS", "ClearHiddenTests.begin_test_delimeter")
    end_hidden: str = _setting("END HIDDEN TESTS", "ClearHiddenTests.end_test_delimeter")
    begin_scheme: str = _setting("BEGIN MARK SCHEME", "ClearMarkScheme.begin_mark_scheme_delimeter")
    end_scheme: str = _setting("END MARK SCHEME", "ClearMarkScheme.end_mark_scheme_delimeter")
    header: str = _setting("", "IncludeHeaderFooter.header")
    footer: str = _setting("", "IncludeHeaderFooter.footer")
    # nbgrader's default is 30 s by the clock. Ours is the usual limit for a statement.
    timeout: float | None = _setting(60, *(f"{section}.timeout" for section in EXECUTE))
    skip_tag: str = _setting(
        "skip-execution", *(f"{section}.skip_cells_with_tag" for section in EXECUTE)
    )
    # By assignment, the files of which a student's own version is used.
    students_files: dict[str, list[str]] = _setting({}, "Autograde.exclude_overwriting")
    ignored_files: list[str] = _setting(["*.pyc", "feedback"], "CourseDirectory.ignore")
    ignores_stderr: bool = _setting(False, "IgnorePattern.enabled")
    ignored_stderr: re.Pattern[str] = _setting(re.compile(""), "IgnorePattern.pattern")

    @property
    def code_stub(self) -> str:
        return self.code_stubs.get("python", "# YOUR CODE HERE\nraise NotImplementedError()")

    def ignores_file(self, path: str) -> bool:
        parts = path.split("/")
        return any(fnmatchcase(part, pattern) for part in parts for pattern in self.ignored_files)

    def ignores_text(self, stderr: str) -> bool:
        pattern = self.ignored_stderr
        return self.ignores_stderr and bool(pattern.pattern and pattern.search(stderr))


def read_config(course: Path) -> NbgraderConfig:
    """Read the settings of the course in this folder."""
    path = course / FILE_NAME
    if (other := path.with_suffix(".json")).is_file():
        raise UserError(f"{other} is not read by smac. Move its settings to {FILE_NAME}.")
    try:
        tree = ast.parse(path.read_bytes() if path.is_file() else "")
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}. Mend it.") from None
    # The file may give the configuration another name than `c`.
    roots = {"c", "get_config()", *re.findall(r"(\w+) = get_config\(\)", ast.unparse(tree))}
    values = {}
    for statement in tree.body:
        where = f"{path}:{statement.lineno}"
        if found := INDIRECT.search(ast.unparse(statement)):
            raise _refuse(found[0], where)
        for name in _find_settings(statement, roots):
            if not any(fnmatchcase(name, pattern) for pattern in IDLE):
                values[name] = _read_value(statement, name, where)
    try:
        return NbgraderConfig.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{path}: `{first['loc'][0]}`: {first['msg']}. Mend it.") from None


def _find_settings(node: ast.AST, roots: set[str]) -> Iterator[str]:
    """Name each setting that this code touches, as `Section.name`."""
    match node:
        case ast.Assign([ast.Name()], ast.Call(ast.Name("get_config"))):
            return
        case ast.Attribute(ast.Attribute(root, section), name) if ast.unparse(root) in roots:
            yield f"{section}.{name}"
        case ast.Attribute(root) | ast.Subscript(root) if ast.unparse(root) in roots:
            yield ast.unparse(node)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _find_settings(child, roots)


def _read_value(statement: ast.stmt, name: str, where: str) -> Any:
    aliases = (field.validation_alias for field in NbgraderConfig.model_fields.values())
    honoured: list[str | AliasPath] = [
        choice for alias in aliases if isinstance(alias, AliasChoices) for choice in alias.choices
    ]
    if name not in honoured and name not in DEFAULTS:
        raise _refuse(name, where)
    try:
        match statement:
            case ast.Assign([ast.Attribute()], ast.Call(ast.Name("dict"), [], keywords)):
                value: Any = {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
            case ast.Assign([ast.Attribute()], given):
                value = ast.literal_eval(given)
            case _:
                raise ValueError(name)
    except (ValueError, TypeError):
        raise UserError(
            f"{where}: set `{name}` to a plain value on a line of its own, so that smac can read it."
        ) from None
    if value != DEFAULTS.get(name, value):
        raise _refuse(name, where)
    return value


def _refuse(name: str, where: str) -> UserError:
    remedy = "Take it out, or grade with nbgrader."
    if name.startswith(LATE_SECTIONS):
        remedy = "Take it out, and set `late_penalty` in the results folder's policy.yaml."
    return UserError(f"{where}: `{name}` may change scores, and smac can't honour it. {remedy}")
