"""Read Otter's settings for grading, and its tests: in the OK format, or functions that raise."""

import ast
import builtins
import doctest
import sys
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from textwrap import dedent
from types import ModuleType, SimpleNamespace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder.course.question import Scale, Seeding
from autograder.errors import UserError
from autograder.kit.live import Case, LiveTest
from autograder.kit.protocol import CaseCode, DeclaredCase
from autograder.notebooks.code import Identifiers, analyse
from autograder.notebooks.script import Script

SETTINGS = frozenset({"OK_FORMAT", "test", "name", "points", "all_or_nothing"})
# These say what Otter shows, logs and uploads, or where it runs. None can change a score.
IDLE_KEYS = frozenset(
    {
        *("show_stdout", "show_hidden", "show_all_public", "force_public_test_summary", "logo"),
        *("print_summary", "print_score", "log_level", "serialized_variables", "zips"),
        *("pdf", "token", "course_id", "assignment_id", "filtering", "pagebreaks", "pdf_via_html"),
        *("warn_missing_pdf", "submit_blank_pdf_on_export_failure", "use_submission_pdf"),
        *("autograder_dir", "miniconda_path", "channel_priority_strict"),
    }
)
# These are harmless only while they are off.
REFUSED_KEYS = {
    "plugins": "and smac runs no plugin, which may change scores",
    "grade_from_log": "and smac never unpickles a student's log",
    "debug": "with which Otter gives up at a notebook's first error",
}
# Tests use these, but they are no question's answer.
LIBRARY_NAMES = frozenset(
    {
        *("np", "numpy", "pd", "pandas", "bpd", "plt", "plots", "sns", "sm", "scipy", "stats"),
        *("math", "random", "re", "os", "sys", "hashlib", "Table", "make_array", "get_ipython"),
        *dir(builtins),
    }
)


class OtterConfig(BaseModel):
    """The keys of `otter_config.json`, or of a master's `generate`, that bear on a score."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, extra="allow")

    assignment_name: str | None = None
    lang: str = "python"
    seed: int | None = Field(None, ge=0, lt=2**32)
    seed_variable: str | None = None
    points_possible: float | None = Field(None, ge=0)
    score_threshold: float | None = None

    @property
    def scale(self) -> Scale:
        return Scale(self.points_possible, self.score_threshold)

    @property
    def seeding(self) -> Seeding | None:
        return None if self.seed is None else Seeding(self.seed, self.seed_variable or "")


def read_otter_config(given: object) -> OtterConfig:
    """Read the keys, or raise ValueError with words to follow the assignment's name."""
    try:
        config = OtterConfig.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f"`{part}`: " for part in first["loc"][:1])
        raise ValueError(f"has a wrong setting: {key}{first['msg']}. Mend it.") from None
    if config.lang.lower() != "python":
        language = config.lang.capitalize()
        raise ValueError(f"is for {language}, and smac runs only Python. Grade it with Otter.")
    for key, value in (config.model_extra or {}).items():
        if key not in IDLE_KEYS and (value or key not in REFUSED_KEYS):
            reason = REFUSED_KEYS.get(key, "which smac does not know and which may change scores")
            raise ValueError(
                f"sets `{key}` to {value}, {reason}. Take that out of its config, or grade it "
                "with Otter."
            )
    return config


def read_test(source: str, where: str) -> tuple[str, LiveTest]:
    """Read a test file. Gives the test's name too."""
    try:
        tree = ast.parse(source)
        found = _run_declarations(tree)
        # Files from before Otter 4 have no OK_FORMAT.
        if found.get("OK_FORMAT", "test" in found):
            return _read_ok_test(found["test"])
        return str(found["name"]), _read_function_test(tree, found)
    except Exception as error:  # the file is a program, and may raise anything
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise UserError(
            f"{where} can't be read as an Otter test: {cause}. Mend it, or make the autograder "
            "again with `otter assign`."
        ) from error


def _read_ok_test(spec: dict[str, Any]) -> tuple[str, LiveTest]:
    suite, *others = spec["suites"]
    if others or suite.get("type", "doctest") != "doctest":
        raise ValueError("Otter runs only one suite, of doctests")
    if suite.get("setup") or suite.get("teardown"):
        raise ValueError("Otter runs no `setup` or `teardown`")
    cases = []
    for case in suite["cases"]:
        code = CaseCode("doctest", dedent(case["code"]))
        doctest.DocTestParser().get_examples(code.source, "a case")
        words = case.get("success_message"), case.get("failure_message")
        declared = DeclaredCase(
            case.get("name"), case.get("points"), case.get("hidden", True), *words
        )
        cases.append((declared, code))
    return str(spec["name"]), assemble_test(cases, spec)


def _read_function_test(tree: ast.Module, found: dict[str, Any]) -> LiveTest:
    """Keep each case's source apart, so that a public one runs with no hidden one in reach."""
    declared = {key: value for key, value in found.items() if isinstance(value, DeclaredCase)}
    functions = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in declared]
    setup = "\n".join(ast.unparse(node) for node in tree.body if node not in functions)
    sources = {node.name: ast.unparse(node) for node in functions}
    cases = [
        (case, CaseCode("function", sources.get(key, ""), key, setup))
        for key, case in declared.items()
    ]
    return assemble_test(cases, found)


def assemble_test(
    declared: list[tuple[DeclaredCase, CaseCode]], settings: dict[str, Any]
) -> LiveTest:
    """Make a test of these cases, with its points shared among them by Otter's own rule."""
    unresolved = [given for given, _ in declared]
    resolved = _load_otter_rules().TestFile.resolve_test_file_points(
        settings.get("points"), unresolved
    )
    cases = []
    for number, (given, (_, code)) in enumerate(zip(resolved, declared, strict=True), start=1):
        words = (str(text or "") for text in (given.success_message, given.failure_message))
        case = Case(
            str(given.name or f"Case {number}"), code, given.points, bool(given.hidden), *words
        )
        # A name may give a hidden case away.
        cases.append(replace(case, title=f"Hidden case {number}") if case.hidden else case)
    test = LiveTest(tuple(cases), bool(settings.get("all_or_nothing")))
    return replace(test, names=tuple(sorted(_find_tested_names(test))))


@cache
def _load_otter_rules() -> ModuleType:
    """Load Otter's module for points alone, since all of Otter takes seconds to import."""
    package = find_spec("otter")
    assert package and package.origin
    path = Path(package.origin).parent / "test_files" / "abstract_test.py"
    spec = spec_from_file_location("_otter_abstract_test", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _run_declarations(tree: ast.Module) -> dict[str, Any]:
    """Run only what declares the test. The rest may need the student's folder, or their module."""
    outlines = (
        _strip_body(node) if "test_case" in ast.unparse(node) else node for node in tree.body
    )
    script = Script.of(map(ast.unparse, outlines))
    cases = [step for step in script.steps if "test_case" in step.cell.source]
    needed = script.select(set(SETTINGS).union(*(step.statement.reads for step in cases)))
    kept = [step.statement.node for step in script.steps if step in cases or step in needed]
    found: dict[str, Any] = {"__builtins__": {**vars(builtins), "__import__": _import}}
    exec(compile(ast.Module(kept, []), "<test>", "exec"), found)
    return found


def _strip_body(node: ast.stmt) -> ast.stmt:
    if isinstance(node, ast.FunctionDef) and node.decorator_list:
        node = deepcopy(node)
        node.body = [ast.Pass()]
    return node


def _import(name: str, *arguments: Any) -> Any:
    if name.partition(".")[0] != "otter":
        return __import__(name, *arguments)
    otter = SimpleNamespace(test_case=DeclaredCase)
    otter.test_files = otter.exception_test = otter
    return otter


def list_python(test: LiveTest) -> Iterator[str]:
    for case in test.cases:
        if case.code.kind == "doctest":
            examples = doctest.DocTestParser().get_examples(case.code.source)
            yield "".join(example.source for example in examples)
        else:
            yield f"{case.code.setup}\n{case.code.source}"


def _find_tested_names(test: LiveTest) -> Identifiers:
    """Find the notebook's names that a test uses."""
    if all(case.code.kind == "doctest" for case in test.cases):
        return find_used_names(list_python(test))
    names = set()
    functions = {case.code.function for case in test.cases}
    for node in (n for case in test.cases for n in ast.walk(ast.parse(case.code.source))):
        match node:
            case ast.FunctionDef() if node.name in functions:
                names |= {parameter.arg for parameter in node.args.args} - {"env"}
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name))):
                names.add(name)
    return frozenset(names) - LIBRARY_NAMES


def find_used_names(sources: Iterable[str]) -> Identifiers:
    """Find the names that this code takes from the notebook."""
    return frozenset(name for source in sources for name in analyse(source).needs) - LIBRARY_NAMES
