"""Make wrong answers from a right one, each by one small change."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import zip_longest

from autograder.authoring.audit.edits import Edit, but, called, edits
from autograder.authoring.audit.findings import ChangedAnswer, ChangeKind
from autograder.notebooks.code import parse_cell

# Nothing inside these bears on a result: looks, seeds and types.
LOOKS = {
    *("alpha", "color", "edgecolor", "figsize", "fontsize", "linewidth", "lw", "markersize"),
    *("ms", "s", "zorder", "dpi", "rotation", "marker", "linestyle", "bins"),
}
SEEDING = {"seed", "default_rng", "RandomState", "Random"}
SKIPPED_FIELDS = {"annotation", "returns", "decorator_list", "format_spec"}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Raise, ast.Assert, ast.Break, ast.Continue)
# Of a longer list of typed numbers, only the ends are changed.
LONGEST_LIST = 4
NUMPY = "import numpy as np"
# A node, what holds it, and the field of that, with an index if the field is a list.
_Slot = tuple[ast.AST, ast.AST, str, int | None]


def tidy(source: str) -> str:
    """The code with no comments and in one layout, so that a mark survives a reformatting."""
    return ast.unparse(parse_cell(source)[1])


def changes(source: str, names: Collection[str], known: Collection[str]) -> Iterator[ChangedAnswer]:
    """`source` is tidy. It is asked to give `names`, and the cells above it give `known`."""
    tree = ast.parse(source)
    bindings = Counter(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and _is_stored(node))
    )
    needed = {n for n, count in bindings.items() if count == 1} - {*known, *dir(builtins)}
    seen, repeats = {source}, Counter[tuple[str, str]]()
    for node, holder, field, index in list(_places(tree)):
        for kind, other in [*edits(node), *_of_statement(node, holder, names, needed)]:
            _put(other, holder, field, index)
            changed = ast.unparse(ast.fix_missing_locations(tree))
            _put(node, holder, field, index)
            if changed not in seen:
                seen.add(changed)
                change = _described(kind, source, changed)
                repeats[change.before, change.after] += 1
                yield replace(change, repeat=repeats[change.before, change.after])


def _is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _places(holder: ast.AST) -> Iterator[_Slot]:
    if called(holder) in SEEDING or (isinstance(holder, ast.keyword) and holder.arg in LOOKS):
        return
    for field, value in ast.iter_fields(holder):
        parts: list[tuple[int | None, object]] = [(None, value)]
        if isinstance(value, list):
            parts = list(enumerate(value))
        if field == "elts" and len(parts) > LONGEST_LIST:
            parts = [parts[0], parts[-1]]
        for index, node in parts:
            if isinstance(node, ast.AST) and field not in SKIPPED_FIELDS:
                yield node, holder, field, index
                yield from _places(node)


def _put(node: ast.AST, holder: ast.AST, field: str, index: int | None) -> None:
    if index is None:
        setattr(holder, field, node)
    else:
        getattr(holder, field)[index] = node


def _of_statement(
    node: ast.AST, holder: ast.AST, names: Collection[str], needed: set[str]
) -> Iterator[Edit]:
    at_top = isinstance(holder, ast.Module)
    match node:
        case ast.Expr(ast.Constant()):
            pass
        case ast.Assign([ast.Name(name)], value) if name in names and at_top:
            if not isinstance(value, ast.Lambda) and not _is_text(value):
                yield "round", but(node, value=_rounded(value))
        case ast.Assign([ast.Name(name)]) if name in needed:
            # Without it, the answer either can't run or does just the same.
            pass
        case ast.Return(ast.expr() as value) if not isinstance(value, ast.Constant):
            yield "round", but(node, value=_rounded(value))
        case ast.If(orelse=[]):
            yield "drop", but(node, test=ast.Constant(False))
        case ast.FunctionDef(name) if name in names:
            yield from _seeded(node)
        case _ if isinstance(node, DROPPABLE):
            yield "drop", ast.Pass()


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _rounded(value: ast.expr) -> ast.expr:
    return ast.parse(f"np.round({ast.unparse(value)}, 2)", mode="eval").body


def _seeded(function: ast.FunctionDef) -> Iterator[Edit]:
    text, seeds = ast.unparse(function), []
    if re.search(r"default_rng\(\)", text):
        yield "seed", ast.parse(text.replace("default_rng()", "default_rng(0)")).body[0]
        return
    if re.search(r"\.random\.(?!default_rng)|\.rvs\(|\.sample\(", text):
        seeds.append("np.random.seed(0)")
    if re.search(r"(?<![\w.])random\.", text):
        seeds.append("random.seed(0)")
    generators = dict.fromkeys(re.findall(r"(?<![\w.])(\w*rng|\w*generator|gen)\.", text))
    seeds += [f"{name} = np.random.default_rng(0)" for name in generators]
    start = int(ast.get_docstring(function) is not None)
    for seed in seeds:
        body = [*function.body[:start], *ast.parse(seed).body, *function.body[start:]]
        yield "seed", but(function, body=body)


def _described(kind: ChangeKind, source: str, changed: str) -> ChangedAnswer:
    old, new = source.split("\n"), changed.split("\n")
    index = next(i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b)
    before, after = ("".join(lines[index : index + 1]).strip() for lines in (old, new))
    if len(new) > len(old):
        after = f"{after}; {before}"
    if kind in ("round", "seed"):
        top = max(
            (n for n, line in enumerate(new, 1) if line.startswith("from __future__")), default=0
        )
        return ChangedAnswer(
            kind, "\n".join([*new[:top], NUMPY, *new[top:]]), index + 2, before, after
        )
    return ChangedAnswer(kind, changed, index + 1, before, after)
