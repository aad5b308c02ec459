"""Make wrong answers from a right one: by one small slip each, or by working nothing out."""

import ast
import builtins
import pickle
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from autograder.authoring.audit.subjects import CheckedCall
from autograder.grading.solution import has_objects
from autograder.kit.mutations import altered, apply_changes, mutate_node
from autograder.kit.names import called
from autograder.kit.protocol import split

# Nothing inside these bears on a result: looks, seeds and types.
LOOKS = {
    *("alpha", "color", "edgecolor", "figsize", "fontsize", "linewidth", "lw", "markersize"),
    *("ms", "s", "zorder", "dpi", "rotation", "marker", "linestyle", "bins"),
}
SEEDING = {"seed", "default_rng", "RandomState", "Random"}
SKIPPED_FIELDS = {"annotation", "returns", "decorator_list", "format_spec"}
# A line of a cell that ends in one of these calls, or in no call, only shows a result.
SHOWING = {"", "print", "display", "head", "tail", "describe", "info"}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Raise, ast.Assert, ast.Break, ast.Continue)
# Of a longer list of typed numbers, only the ends are changed.
LONGEST_LIST = 4
TYPED_RESULTS = """
def {name}(*args, _results=__import__("pickle").loads({results!r}), **kwargs):
    return _results.get(repr((args, kwargs)), _results[None])"""
# What a function draws or prints can't be listed, so the solution does that for the calls shown.
TYPED_EFFECTS = """
def {name}(*args, _solution={name}, **kwargs):
    if repr((args, kwargs)) not in {keys!r}:
        args, kwargs = __import__("pickle").loads({first!r})
    return _solution(*args, **kwargs)"""


@dataclass(frozen=True)
class Mutant:
    # That of one of the kit's mutations, or: round, seed, fixed, typed_in, idle or known.
    kind: str
    # The whole wrong answer.
    source: str
    # The line that differs, before and after. A dropped one becomes `pass`.
    before: str
    after: str
    line: int = 1
    # Counts the mutants of one answer that read alike, from 1.
    repeat: int = 1


def make_mutants(source: str, names: Collection[str], above: Collection[str]) -> Iterator[Mutant]:
    """Make each slip in tidy code that is asked to give `names`, below cells that give `above`."""
    tree = ast.parse(source)
    bindings = Counter(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    )
    # Without the one line that sets such a name, the answer can't run or does just the same.
    vital = {name for name, count in bindings.items() if count == 1} - {*above, *dir(builtins)}
    seen, repeats = {source}, Counter[tuple[str, str]]()
    for node in _walk_mutable(tree):
        slips = [(mutation.kind, mutation.changes[node]) for mutation in mutate_node(node)]
        asked = names if node in tree.body else ()
        for kind, new in [*slips, *_mutate_statement(node, asked, vital)]:
            changed = ast.unparse(ast.fix_missing_locations(apply_changes(tree, {node: new})))
            if changed not in seen:
                seen.add(changed)
                mutant = _describe_change(kind, source, changed)
                repeats[mutant.before, mutant.after] += 1
                yield replace(mutant, repeat=repeats[mutant.before, mutant.after])


def _walk_mutable(parent: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes below this one that bear on a result."""
    if called(parent) in SEEDING or (isinstance(parent, ast.keyword) and parent.arg in LOOKS):
        return
    for field, value in ast.iter_fields(parent):
        children = value if isinstance(value, list) else [value]
        if field == "elts" and len(children) > LONGEST_LIST:
            children = [children[0], children[-1]]
        for child in children:
            is_top_line = isinstance(parent, ast.Module) and isinstance(child, ast.Expr)
            only_shows = is_top_line and called(child.value) in SHOWING
            if isinstance(child, ast.AST) and field not in SKIPPED_FIELDS and not only_shows:
                yield child
                yield from _walk_mutable(child)


def _mutate_statement(
    node: ast.AST, asked: Collection[str], vital: set[str]
) -> Iterator[tuple[str, ast.AST]]:
    """Yield the slips that lose information, which the kit therefore never tries as a repair."""
    match node:
        case ast.Expr(ast.Constant()):
            pass
        case ast.Assign([ast.Name(name)], value) if name in asked:
            is_text = isinstance(value, ast.Constant) and isinstance(value.value, str)
            if not (is_text or isinstance(value, ast.Lambda)):
                yield "round", altered(node, value=_add_rounding(value))
        case ast.Assign([ast.Name(name)]) if name in vital:
            pass
        case ast.Return(ast.expr() as value) if not isinstance(value, ast.Constant):
            yield "round", altered(node, value=_add_rounding(value))
        case ast.If(orelse=[]):
            yield "drop", altered(node, test=ast.Constant(False))
        case ast.FunctionDef(name) if name in asked:
            yield from (("seed", function) for function in _add_seeds(node))
        case _ if isinstance(node, DROPPABLE):
            yield "drop", ast.Pass()


def _add_rounding(value: ast.expr) -> ast.expr:
    return ast.parse(f"np.round({ast.unparse(value)}, 2)", mode="eval").body


def _add_seeds(function: ast.FunctionDef) -> Iterator[ast.AST]:
    """Yield the function with each generator that it uses seeded inside it."""
    text, seeds = ast.unparse(function), []
    if "default_rng()" in text:
        yield ast.parse(text.replace("default_rng()", "default_rng(0)")).body[0]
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
        yield altered(function, body=body)


def _describe_change(kind: str, source: str, changed: str) -> Mutant:
    old, new = source.split("\n"), changed.split("\n")
    index = next(i for i, (a, b) in enumerate(zip_longest(old, new)) if a != b)
    before, after = ("".join(lines[index : index + 1]).strip() for lines in (old, new))
    if len(new) > len(old):
        after = f"{after}; {before}"
    if kind in ("round", "seed"):
        futures = sum(line.startswith("from __future__") for line in new)
        new.insert(futures, "import numpy as np")
        index += 1
    return Mutant(kind, "\n".join(new), before, after, line=index + 1)


def make_lazy_functions(model: str, calls: Sequence[CheckedCall]) -> Iterator[Mutant]:
    """Make functions that give only the public check's results, one result, or their argument.

    Each replaces all of a question's functions, since one left right would earn its share.
    """
    shown: dict[str, dict[str, CheckedCall]] = {}
    for call in (call for call in calls if call.is_public):
        shown.setdefault(call.name, {})[repr(split(call.arguments))] = call
    typed = fixed = model
    for name, by_key in shown.items():
        results: dict[str | None, object] = {key: call.result for key, call in by_key.items()}
        listed = [*results.values()]
        if any(result is not None for result in listed) and not has_objects(listed):
            last: dict[str | None, object] = {None: listed[-1]}
            typed += TYPED_RESULTS.format(name=name, results=pickle.dumps(results | last))
            fixed += TYPED_RESULTS.format(name=name, results=pickle.dumps(last))
        else:
            first = pickle.dumps(split(next(iter(by_key.values())).arguments))
            typed += TYPED_EFFECTS.format(name=name, keys=[*by_key], first=first)
    functions = ", ".join(shown)
    if typed != model:
        yield Mutant("typed_in", typed, functions, "only what the public check shows, typed in")
    if fixed != model:
        yield Mutant("fixed", fixed, functions, "one result, whatever the arguments")
    if names := [*dict.fromkeys(call.name for call in calls if split(call.arguments)[0])]:
        idle = "".join(f"\ndef {name}(first, *_, **__): return first" for name in names)
        yield Mutant("idle", model + idle, ", ".join(names), "its first argument, unchanged")


def make_typed_values(model: str, names: Sequence[str], public: Path) -> Iterator[Mutant]:
    """Set each value to the example that `to_look_like` shows for it."""
    for node in ast.walk(ast.parse(public.read_bytes() if public.is_file() else "")):
        match node:
            case ast.Call(
                ast.Attribute(ast.Call(args=[ast.Attribute(attr=name)]), "to_look_like"),
                [example, *_],
            ) if name in names and _can_be_typed(example):
                line = f"{name} = {ast.unparse(example)}"
                yield Mutant("fixed", f"{model}\n{line}", f"{name}, worked out", line)


def _can_be_typed(example: ast.expr) -> bool:
    """Say whether it uses no name of `public.py`, which would only raise in a notebook."""
    used = {node.id for node in ast.walk(example) if isinstance(node, ast.Name)}
    return used <= {"np", "pd", *dir(builtins)}
