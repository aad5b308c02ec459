"""Run the public checks with no student, to learn which calls each reference function is given."""

import ast
import contextlib
import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock, patch

import autograder.kit
from autograder.course.assignments import load_module
from autograder.kit.checks import checks_in
from autograder.kit.verdicts import Mistake


@dataclass(frozen=True)
class Use:
    """One `to_match` or `to_print` that a function stands in, as the right results or as a mistake."""

    function: Any
    on: list[Any]
    within: float | None
    is_mistake: bool
    prints: bool


@dataclass(frozen=True)
class _Tagged:
    place: int
    function: Any


class _Recorder:
    """Stands in for what `expect` gives."""

    def __init__(self) -> None:
        self.uses = defaultdict[int, list[Use]](list)
        self.misused = set[int]()

    def to_match(
        self,
        right: Any,
        *,
        on: Iterable[Any],
        within: float | None = None,
        mistakes: Sequence[Mistake] = (),
        prints: bool = False,
        **_: Any,
    ) -> None:
        calls = copy.deepcopy(list(on))
        for index, each in enumerate([right, *(mistake.wrong for mistake in mistakes)]):
            if isinstance(each, _Tagged):
                self.uses[each.place].append(Use(each.function, calls, within, index > 0, prints))

    def to_print(self, right: Any, **options: Any) -> None:
        self.to_match(right, prints=True, **options)

    def __getattr__(self, verb: str) -> Any:
        def other_verb(*_: Any, mistakes: Sequence[Mistake] = (), **__: Any) -> None:
            self.misused |= {m.wrong.place for m in mistakes if isinstance(m.wrong, _Tagged)}

        return other_verb


class _Rehearsed(ast.NodeTransformer):
    """Tags each place, and lets a check go on past a line that needs a real answer."""

    def __init__(self, places: list[ast.expr]) -> None:
        self.places = places

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr) and node in self.places:
            number = ast.Constant(self.places.index(node))
            return ast.copy_location(
                ast.Call(ast.Name("_tag", ast.Load()), [number, node], []), node
            )
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            guard = ast.withitem(ast.Name("_going_on", ast.Load()))
            node.body = [ast.copy_location(ast.With([guard], [each]), each) for each in node.body]
        return node


def uses_of(places: list[ast.expr], tree: ast.Module, path: Path) -> list[list[Use]]:
    """The uses of each of `places`, which are in `tree`; none if another verb has it too."""
    tree, places = copy.deepcopy((tree, places))
    tree = ast.fix_missing_locations(_Rehearsed(places).visit(tree))
    recorder, module = _Recorder(), ModuleType("public")
    module.__package__ = load_module(path.parent, "public").__package__
    vars(module).update(_tag=_Tagged, _going_on=contextlib.suppress(Exception))
    with patch.object(autograder.kit, "expect", lambda _: recorder):
        exec(compile(tree, path, "exec"), vars(module))
        for check in checks_in(module, public=True):
            check.body(MagicMock())
    return [[] if n in recorder.misused else recorder.uses[n] for n in range(len(places))]
