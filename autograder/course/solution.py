"""Read a master's solutions: the names that they give, their order, and their functions."""

import ast
import copy
import inspect
import io
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cache, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from autograder.course.master import Master
from autograder.kit.names import called, find_bound, find_free, is_blank, walk_scope
from autograder.notebooks.code import ANY_NAME, Code, analyse, find_set_names
from autograder.notebooks.script import Script

SORTING = {"sort_values", "sort_index", "nlargest", "nsmallest", "sorted", "sort", "argsort"}
# A sort before one of these is a means to it, and says nothing of the result's order.
REGROUPING = {"groupby", "merge", "pivot", "pivot_table", "value_counts"}
CONVERTING = {"list", "tuple", "array", "tolist", "to_list"}
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def analyse_solution(master: Master, question: str) -> Code:
    cells = (cell for cell in master.cells if cell.question == question and cell.block)
    parts = (analyse(cell.as_run()).python for cell in cells if cell.kind == "code")
    return analyse("\n".join(parts))


def parse_solution(master: Master, question: str) -> list[ast.stmt]:
    return [statement.node for statement in analyse_solution(master, question).statements]


def parse_sources(sources: Iterable[str]) -> list[ast.stmt]:
    return [statement.node for source in sources for statement in analyse(source).statements]


def find_asked_names(
    stub: list[ast.stmt], solution: list[ast.stmt], name: str, text: str
) -> list[str]:
    """List the names that a question asks for, from its stub, its `name` and its `text`.

    They are those that the stub leaves blank. Where it has a `...` for whole statements, they are
    those that the solution sets there and that the student is told of.
    """
    gaps = [statement for statement in stub if any(map(is_blank, ast.walk(statement)))]
    named: list[ast.stmt] = [
        gap for gap in gaps if isinstance(gap, (ast.Assign, ast.AnnAssign, *DEFINITIONS))
    ]
    asked = find_set_names(named)
    if len(named) < len(gaps):
        given = {ast.dump(statement) for statement in stub}
        hidden = [statement for statement in solution if ast.dump(statement) not in given]
        imports = [node for node in walk_scope(hidden) if isinstance(node, ast.alias)]
        counters = [node.target for node in walk_scope(hidden) if isinstance(node, ast.For)]
        candidates = find_set_names(hidden) - find_bound(walk_scope([*imports, *counters]))
        quoted = re.findall(r"`([^\W\d]\w*)", text)
        simple = [statement for statement in stub if statement not in gaps]
        told = {name, *quoted, *find_set_names(simple), *find_free(simple)}
        asked |= (candidates & told) or (candidates & find_set_names(gaps))
    code = "\n".join(map(ast.unparse, solution))
    in_order = dict.fromkeys(re.findall(r"[^\W\d]\w*", code))
    return [word for word in in_order if word in asked and not word.startswith("_")]


def select_statements(names: Iterable[str], statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Select the statements that go into the names. One that only shows something is left out."""
    acting = (node for node in statements if find_set_names([node]) or _is_seeding(node))
    script = Script.of(map(ast.unparse, acting))
    seeding = [step for step in script.steps if _is_seeding(step.statement.node)]
    names = {*names, ANY_NAME}
    last = max((at for name in names for at in script.changed_at.get(name, ())), default=0)
    selected = script.select(names.union(*(step.statement.reads for step in seeding)), until=last)
    return [step.statement.node for step in script.steps if step in selected or step in seeding]


def _is_seeding(statement: ast.stmt) -> bool:
    return called(getattr(statement, "value", statement)) == "seed"


def find_sort_keys(statements: Sequence[ast.stmt]) -> list[str] | None:
    """List the words in the sort that orders the statements' result. None if there is no sort."""
    calls: list[ast.Call] = []
    for statement in statements:
        own = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        # In a chain of methods, the call that ends last runs last.
        calls += sorted(own, key=lambda call: (call.end_lineno or 0, call.end_col_offset or 0))
    for call in reversed(calls):
        if called(call) in REGROUPING:
            break
        if called(call) in SORTING:
            keys = [k.value for k in call.keywords if k.arg in ("by", "columns")]
            nodes = (node for argument in (*call.args, *keys) for node in ast.walk(argument))
            return [n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str]
    return None


def gives_distinct_values(statements: Sequence[ast.stmt]) -> bool:
    """Say whether the result is a `set(...)` or a `unique()`, whose order means nothing."""
    last = statements[-1] if statements else None
    last = last.body[-1] if isinstance(last, ast.FunctionDef) else last
    value = getattr(last, "value", None)
    while isinstance(value, ast.Call) and called(value) in CONVERTING:
        value = value.args[0] if value.args else getattr(value.func, "value", None)
    return isinstance(value, ast.Call) and called(value) in ("set", "unique") and not value.keywords


def is_typed_in(statements: Sequence[ast.stmt]) -> bool:
    """Say whether the statements only type a value in, as they do for a choice."""
    nodes = [node for statement in statements for node in ast.walk(statement)]
    works_out = any(isinstance(node, (ast.Call, ast.BinOp, *DEFINITIONS)) for node in nodes)
    return bool(nodes) and not works_out and not find_free(statements)


class SolutionModule(ModuleType):
    """`solution` in a check file. Each attribute is what the master's solution gives that name.

    It runs in the checks' own process, as `reference.py` does, and only as far as it is needed.
    """

    def __init__(self, name: str, read_master: Callable[[], Master]) -> None:
        super().__init__(name)
        self._run = cache(lambda wanted: _run_for_name(read_master(), wanted))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = self._run(name)
        # A check may change a table that it is given, and the next must not see that.
        return value if callable(value) or isinstance(value, ModuleType) else copy.deepcopy(value)


def _run_for_name(master: Master, name: str) -> Any:
    """Run what goes into a name, up to the end of the first question that sets it."""
    cells = [cell for cell in master.cells if cell.kind == "code"]
    for question in master.questions:
        if name in find_set_names(parse_solution(master, question.name)):
            last = max(at for at, cell in enumerate(cells) if cell.question == question.name)
            del cells[last + 1 :]
            break
    statements = select_statements([name], parse_sources(cell.as_run() for cell in cells))
    namespace: dict[str, Any] = {"__name__": "solution"}
    with _beside_files(master), redirect_stdout(io.StringIO()):
        exec(compile(ast.Module(statements, []), "<solution>", "exec"), namespace)
    if name not in namespace:
        raise AttributeError(f"the master does not set `{name}`")
    value = namespace[name]
    return _accept_rng(value) if isinstance(value, FunctionType) else value


@contextmanager
def _beside_files(master: Master) -> Iterator[None]:
    """Work in a folder with copies of the master's files, and forget its modules afterwards."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, path in (master.files | master.grading_files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, name)
        sys.path.append(folder)
        before = set(sys.modules)
        try:
            yield
        finally:
            sys.path.remove(folder)
            for name in set(sys.modules) - before:
                if str(getattr(sys.modules[name], "__file__", "")).startswith(folder):
                    del sys.modules[name]


def _accept_rng(function: FunctionType) -> Callable[..., Any]:
    """Let `to_resemble` hand its generator to a function that draws from the notebook's."""
    import numpy as np

    if "rng" in inspect.signature(function).parameters:
        return function
    seeded_by = None

    @wraps(function)
    def with_rng(*arguments: Any, rng: Any = None, **by_name: Any) -> Any:
        nonlocal seeded_by
        if rng is not None and rng is not seeded_by:
            seeded_by, seed = rng, int(rng.integers(2**32))
            random.seed(seed)
            np.random.seed(seed)
            for name, value in function.__globals__.items():
                if isinstance(value, np.random.Generator):
                    function.__globals__[name] = rng
        return function(*arguments, **by_name)

    return with_rng
