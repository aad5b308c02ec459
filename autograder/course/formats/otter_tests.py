"""Read one of Otter's test files, in the OK format or as functions that raise."""

import ast
import builtins
import doctest
import sys
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from textwrap import dedent
from types import ModuleType, SimpleNamespace
from typing import Any

from autograder.course.formats.python_names import LIBRARY_NAMES, names_used
from autograder.errors import UserError
from autograder.kit.live import Case, LiveTest
from autograder.kit.protocol import CaseCode, DeclaredCase
from autograder.notebooks.code import Identifiers, analyse

SETTINGS = frozenset({"OK_FORMAT", "test", "name", "points", "all_or_nothing"})


def read_test(source: str, where: str) -> tuple[str, LiveTest]:
    """The test's name, and the test."""
    try:
        tree = ast.parse(source)
        found = _declarations(tree)
        # Files from before Otter 4 have no OK_FORMAT.
        if found.get("OK_FORMAT", "test" in found):
            return ok_test(found["test"])
        return str(found["name"]), _function_test(tree, found)
    except Exception as error:  # the file is a program, and may raise anything
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise UserError(
            f"{where} can't be read as an Otter test: {cause}. Mend it, or make the autograder "
            "again with `otter assign`."
        ) from error


def ok_test(spec: dict[str, Any]) -> tuple[str, LiveTest]:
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
    return str(spec["name"]), live_test(cases, spec)


def _function_test(tree: ast.Module, found: dict[str, Any]) -> LiveTest:
    """Each case's source is kept apart, so that a public one runs with no hidden one in reach."""
    declared = {key: value for key, value in found.items() if isinstance(value, DeclaredCase)}
    functions = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name in declared]
    setup = "\n".join(ast.unparse(node) for node in tree.body if node not in functions)
    sources = {node.name: ast.unparse(node) for node in functions}
    cases = [
        (case, CaseCode("function", sources.get(key, ""), key, setup))
        for key, case in declared.items()
    ]
    return live_test(cases, found)


def live_test(declared: list[tuple[DeclaredCase, CaseCode]], settings: dict[str, Any]) -> LiveTest:
    unresolved = [each for each, _ in declared]
    resolved = _otter_rules().TestFile.resolve_test_file_points(settings.get("points"), unresolved)
    cases = []
    for number, (each, (_, code)) in enumerate(zip(resolved, declared, strict=True), start=1):
        words = (str(text or "") for text in (each.success_message, each.failure_message))
        case = Case(
            str(each.name or f"Case {number}"), code, each.points, bool(each.hidden), *words
        )
        # A name may give a hidden case away.
        cases.append(replace(case, title=f"Hidden case {number}") if case.hidden else case)
    test = LiveTest(tuple(cases), bool(settings.get("all_or_nothing")))
    return replace(test, names=tuple(sorted(_names_tested(test))))


@cache
def _otter_rules() -> ModuleType:
    """Otter's own module for points, without the rest of Otter, which takes seconds to import."""
    package = find_spec("otter")
    assert package and package.origin
    path = Path(package.origin).parent / "test_files" / "abstract_test.py"
    spec = spec_from_file_location("_otter_abstract_test", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _declarations(tree: ast.Module) -> dict[str, Any]:
    """Run only what declares the test. The rest may need the student's folder, or their module."""
    wanted, kept = set(SETTINGS), list[ast.stmt]()
    for node in reversed(tree.body):
        outline = _without_body(node) if "test_case" in (text := ast.unparse(node)) else node
        (statement,) = analyse(ast.unparse(outline)).statements
        if "test_case" in text or (statement.binds | statement.touches) & wanted:
            kept.insert(0, outline)
            wanted |= statement.reads
    found: dict[str, Any] = {"__builtins__": {**vars(builtins), "__import__": _import}}
    exec(compile(ast.fix_missing_locations(ast.Module(kept, [])), "<test>", "exec"), found)
    return found


def _without_body(node: ast.stmt) -> ast.stmt:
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


def python_of(test: LiveTest) -> Iterator[str]:
    for case in test.cases:
        if case.code.kind == "doctest":
            examples = doctest.DocTestParser().get_examples(case.code.source)
            yield "".join(example.source for example in examples)
        else:
            yield f"{case.code.setup}\n{case.code.source}"


def _names_tested(test: LiveTest) -> Identifiers:
    """The notebook's names that a test uses."""
    if all(case.code.kind == "doctest" for case in test.cases):
        return names_used(python_of(test))
    names = set()
    functions = {case.code.function for case in test.cases}
    for node in (n for case in test.cases for n in ast.walk(ast.parse(case.code.source))):
        match node:
            case ast.FunctionDef() if node.name in functions:
                names |= {each.arg for each in node.args.args} - {"env"}
            case ast.Subscript(ast.Name("env"), ast.Constant(str(name))):
                names.add(name)
    return frozenset(names) - LIBRARY_NAMES
