"""Find the slips that show in a function's code, without running it."""

import ast
import itertools
import numbers
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..names import is_blank
from .source import Definition, Namespace, place, with_helpers

# Its kind, where it is, and a hint in which HERE stands for that place.
Slip = tuple[str, ast.stmt | ast.expr, str]
DRAWS = (
    *("random", "rand", "uniform", "randint", "integers", "choice", "choices", "normal"),
    *("standard_normal", "binomial", "poisson", "exponential", "permutation", "shuffle", "rvs"),
)


def names_in(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def called(node: ast.AST) -> str:
    if not isinstance(node, ast.Call):
        return ""
    return str(getattr(node.func, "attr", None) or getattr(node.func, "id", ""))


def increased(node: ast.AST) -> set[str]:
    """Names that get a new value from their old one."""
    names = set()
    for part in ast.walk(node):
        if isinstance(part, ast.AugAssign):
            names |= names_in(part.target, ast.Store)
        elif isinstance(part, ast.Assign):
            names |= names_in(part, ast.Store) & names_in(part.value, ast.Load)
    return names


def draws(node: ast.AST) -> bool:
    return any(called(part) in DRAWS for part in ast.walk(node))


def values_of(name: str, function: ast.AST) -> list[ast.expr]:
    """All that `name = ...` stores in a function."""
    return [
        node.value
        for node in ast.walk(function)
        if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
    ]


def stands_for(node: ast.expr, function: ast.AST) -> ast.expr:
    """What a name holds, if the function sets it in just one place. Anything else is itself."""
    if not isinstance(node, ast.Name):
        return node
    stores = [n for n in ast.walk(function) if isinstance(n, ast.Name) and n.id == node.id]
    values = values_of(node.id, function)
    return values[0] if len(values) == sum(type(n.ctx) is ast.Store for n in stores) == 1 else node


SEEDERS = ("seed", "default_rng", "RandomState", "Random")
QUOTIENT_IS_0 = r"\w+ //? \d+ [=!]= 0"


def find_slips(function: Any, namespace: Namespace) -> dict[str, str]:
    found: dict[str, str] = {}
    for index, (filename, node) in enumerate(with_helpers(function, namespace)):
        findings = slips_in(node)
        if index == 0:
            findings += [*notebook_values(node, namespace), *_unused_parameters(node)]
        for kind, part, sentence in findings:
            found.setdefault(kind, sentence.replace("HERE", place(filename, part.lineno)))
    return found


def slips_in(function: Definition) -> list[Slip]:
    """Those that show in one function's code alone."""
    searches = (_in_expressions, in_loops, _kept_between_calls, misreadings, lost_results)
    return [slip for search in searches for slip in search(function)]


def _in_expressions(function: Definition) -> Iterator[Slip]:
    for node in ast.walk(function):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and is_blank(node.value):
            yield "blank", node, "There is still a `...` to fill in at HERE."
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            if any(ast.unparse(side).startswith(("set(", "{")) for side in (node.left, node.right)):
                continue
            yield "caret", node, "In Python `^` is not a power (HERE). Write `x ** 2` for a square."
        elif isinstance(node, ast.Assign) and isinstance(getattr(node.value, "op", None), ast.UAdd):
            yield "equals_plus", node, "`=+` in HERE replaces the value. To add to it, write `+=`."
        elif isinstance(node, ast.Compare) and re.fullmatch(QUOTIENT_IS_0, ast.unparse(node)):
            yield "quotient", node, "The test in HERE divides. For the remainder, write `%`."
        elif (
            isinstance(node, ast.Call) and called(node) in SEEDERS and (node.args or node.keywords)
        ):
            sentence = "The seed in HERE restarts the random numbers on every call."
            yield "seed", node, f"{sentence} Set the seed outside the function, or not at all."


def _kept_between_calls(function: Definition) -> Iterator[Slip]:
    for default in function.args.defaults:
        if isinstance(default, ast.List | ast.Dict):
            sentence = "The default value in HERE is made once, so it keeps earlier calls' items."
            yield "remembers", default, f"{sentence} Start a new one inside the function."
    plainly_set = {
        name
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
        for name in names_in(node, ast.Store) - names_in(node.value, ast.Load)
    }
    own = names_in(function, ast.Store) | {each.arg for each in function.args.args}
    for node in ast.walk(function):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))) if (
                name not in own | {"np"}
            ):
                sentence = f"`{name}` is made outside the function, so it keeps growing (HERE)."
                yield "remembers", node, f"{sentence} Start it afresh inside the function."
        if isinstance(node, ast.Global):
            for name in sorted(set(node.names) & (increased(function) - plainly_set)):
                sentence = f"`{name}` is global (HERE), so it keeps its value from the last call."
                yield "remembers", node, f"{sentence} Start it afresh inside the function."


def _unused_parameters(function: Definition) -> Iterator[Slip]:
    used = names_in(function, ast.Load) | increased(function)
    body = function.body if isinstance(function.body, list) else []
    for parameter in function.args.args:
        name = parameter.arg
        if name not in used:
            sentence = (
                f"Your function never uses `{name}`, so what it is given makes no difference."
            )
            yield "ignores_argument", function, f"{sentence} Work from `{name}`, not a fixed value."
        for statement in body:
            if name in names_in(statement, ast.Load):
                break
            if isinstance(statement, ast.Assign) and name in names_in(statement, ast.Store):
                sentence = f"In HERE you replace the `{name}` that the function was given."
                yield "ignores_argument", statement, f"{sentence} Work from what it is given."


def in_loops(function: Definition) -> Iterator[Slip]:
    for loop in ast.walk(function):
        if not isinstance(loop, ast.For | ast.While):
            continue
        later = [n for n in ast.walk(function) if getattr(n, "lineno", 0) > (loop.end_lineno or 0)]
        used_later = {name for node in later for name in names_in(node, ast.Load)}
        for statement in loop.body:
            returns = [n for n in ast.walk(statement) if isinstance(n, ast.Return)]
            if returns and (returns[0] is statement or not later):
                sentence = "The `return` in HERE is inside the loop, so it ends the loop early."
                yield (
                    "early_return",
                    returns[0],
                    f"{sentence} Line it up with the loop's first line.",
                )
            elif isinstance(statement, ast.Assign) and not names_in(statement.value, ast.Load):
                for name in sorted(names_in(statement, ast.Store) & used_later):
                    sentence = f"`{name}` starts again on every pass of the loop (HERE)."
                    yield "reset", statement, f"{sentence} Set it once, above the loop."
            elif isinstance(loop, ast.For):
                yield from _overwritten(function, loop, statement, used_later)
        if isinstance(loop, ast.While):
            yield from _endless(loop)
        else:
            yield from _after_the_loop(function, loop)
            yield from _only_the_last(loop, used_later)
            yield from _whole_for_item(loop)
            yield from _unused_part(function, loop)
            yield from _counted_twice(loop)
        yield from _drawn_once(function, loop)


def _overwritten(
    function: Definition, loop: ast.For, statement: ast.stmt, used_later: set[str]
) -> Iterator[Slip]:
    starts = [n for n in ast.walk(function) if isinstance(n, ast.Assign) and n.lineno < loop.lineno]
    totals = {
        name for n in starts if ast.unparse(n.value) == "0" for name in names_in(n, ast.Store)
    }
    for name in sorted(names_in(statement, ast.Store) & totals & (used_later - increased(loop))):
        sentence = f"Each pass of the loop replaces `{name}` (HERE), so only the last one counts."
        yield "overwritten", statement, f"{sentence} Add to it with `+=`."


def _endless(loop: ast.While) -> Iterator[Slip]:
    tested = names_in(loop.test, ast.Load)
    always = [s for s in loop.body if not isinstance(s, ast.If) or s.orelse]
    if tested and not any(tested & names_in(statement, ast.Store) for statement in always):
        changed = sorted(tested & names_in(loop, ast.Store))
        sentence = (
            f"`{changed[0]}` changes only inside the `if`, so the `while` loop in HERE gets stuck. "
            "Change it on every pass."
            if changed
            else "Nothing in the `while` loop in HERE changes its condition, so it never ends."
        )
        yield "endless", loop, sentence


def _drawn_once(function: Definition, loop: ast.For | ast.While) -> Iterator[Slip]:
    counts_only = isinstance(loop, ast.For) and not any(
        names_in(loop.target, ast.Store) & names_in(statement, ast.Load) for statement in loop.body
    )
    if not counts_only or draws(loop):
        return
    for node in ast.walk(function):
        if not (isinstance(node, ast.Assign) and node.lineno < loop.lineno and draws(node)):
            continue
        if names_in(node, ast.Store) & names_in(loop, ast.Load):
            sentence = "The random draw in HERE is made once, and every pass reuses it."
            yield "drawn_once", node, f"{sentence} Move it inside the loop."


def _after_the_loop(function: Definition, loop: ast.For) -> Iterator[Slip]:
    """Each pass works something out, and only a line below the loop collects it."""
    if any(map(_collects, loop.body)) or increased(loop):
        return
    blocks = (getattr(node, "body", None) for node in ast.walk(function))
    block = next((each for each in blocks if isinstance(each, list) and loop in each), [loop])
    fresh = {name for statement in loop.body for name in names_in(statement, ast.Store)}
    if not fresh or any(isinstance(node, ast.Break) for node in ast.walk(loop)):
        return
    for statement in block[block.index(loop) + 1 :]:
        if fresh & names_in(statement, ast.Load):
            if _collects(statement):
                sentence = "The line that collects the results (HERE) is below the loop"
                yield "after_loop", statement, f"{sentence}, so it runs only once. Indent it."
                return
            fresh |= names_in(statement, ast.Store)


def _collects(statement: ast.stmt) -> bool:
    return any(
        called(node) in ("append", "extend", "add")
        or isinstance(node, ast.AugAssign)
        or (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(statement)
    ) or bool(increased(statement))


def _whole_for_item(loop: ast.For) -> Iterator[Slip]:
    item, over = ast.unparse(loop.target), ast.unparse(loop.iter)
    if item in names_in(loop, ast.Load) or not item.isidentifier():
        return
    whole = over.removeprefix("range(len(").rstrip(")")
    if whole != over:
        item = f"{whole}[{item}]"
    for node in ast.walk(loop):
        if isinstance(node, ast.Compare | ast.BinOp | ast.AugAssign) and any(
            getattr(n, "id", "") == whole for n in ast.iter_child_nodes(node)
        ):
            sentence = f"`{whole}` in HERE is all of the items."
            yield "whole_for_item", node, f"{sentence} The one that the loop is at is `{item}`."


def _only_the_last(loop: ast.For, used_later: set[str]) -> Iterator[Slip]:
    """Every pass only sets names, and none takes a value from the pass before."""
    stored, known = names_in(loop, ast.Store), names_in(loop.target, ast.Store)
    for statement in loop.body:
        carried = (names_in(statement, ast.Load) & stored) - known
        if not isinstance(statement, ast.Assign) or _collects(statement) or carried:
            return
        known |= names_in(statement, ast.Store)
    for name in sorted(names_in(loop.body[-1], ast.Store) & used_later):
        sentence = f"Each pass of the loop replaces `{name}` (HERE), so only the last one counts."
        yield "only_the_last", loop.body[-1], f"{sentence} Collect the result of every pass."


def _unused_part(function: Definition, loop: ast.For) -> Iterator[Slip]:
    match loop:
        case ast.For(ast.Tuple([_, ast.Name(part)]), over) if called(over) in (
            "groupby",
            "iterrows",
        ) and part not in {"_", *names_in(function, ast.Load)}:
            sentence = f"The loop in HERE gives you `{part}` on each pass, and you never use it."
            yield "unused_part", loop, f"{sentence} Work from `{part}`, not from the whole table."


def _counted_twice(loop: ast.For) -> Iterator[Slip]:
    for node in ast.walk(loop):
        match loop.iter, node:
            case (
                ast.Call(ast.Name("range"), [ast.Name(times)]),
                ast.Call(ast.Attribute(_, "append"), [ast.Call(_, _, named) as draw]),
            ) if called(draw) in DRAWS and called(draw) != "binomial":
                sizes = [*draw.args[2:], *(each.value for each in named if each.arg == "size")]
                if times in map(ast.unparse, sizes):
                    sentence = f"Each of the loop's `{times}` passes draws `{times}` values (HERE)."
                    yield "counted_twice", draw, f"{sentence} Use the loop or the size, not both."


TAKE_DATA = ("hist", "len", "range", "mean", "sum", "median", "std", "permutation", "choice")


def misreadings(function: Definition) -> Iterator[Slip]:
    loops = [node.target for node in ast.walk(function) if isinstance(node, ast.For)]
    items = {name for target in loops for name in names_in(target, ast.Store)}
    unused = {*(each.arg for each in function.args.args), *items} - names_in(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.Compare(_, _, [ast.Constant(str(text))]) | ast.Subscript(
                _, ast.Constant(str(text)), ast.Store()
            ) if text in unused:
                sentence = f'`"{text}"` in HERE is only text.'
                yield "quoted", node, f"{sentence} To use the variable, leave out the quotes."
            case ast.Call() if called(node) in TAKE_DATA and (texts := _texts(node) & unused):
                sentence = f'`"{min(texts)}"` in HERE is only text.'
                yield "quoted", node, f"{sentence} To use the variable, leave out the quotes."
            case ast.Compare(ast.Name(), _, [ast.Constant("True" | "False")]):
                sentence = "The test in HERE compares with text."
                yield "quoted", node, f"{sentence} Write `True` and `False` without quotes."
            case ast.Compare(left, [ast.Eq()], [ast.Constant(str(text))]) if (
                text.isdigit() and called(stands_for(left, function)) in ("integers", "randint")
            ):
                sentence = "The test in HERE compares a number with text, which it never equals."
                yield "quoted", node, f"{sentence} Leave out the quotes."
            case ast.BinOp(ast.Constant(str(text)), ast.Sub() | ast.Pow()) | ast.BinOp(
                _, ast.Sub(), ast.Constant(str(text))
            ):
                sentence = f'`"{text}"` in HERE is only text.'
                advice = "To calculate, use a number or a variable that holds one, with no quotes."
                yield "quoted", node, f"{sentence} {advice}"
            case ast.BoolOp(
                ast.Or(), [ast.Compare(one, [ast.NotEq()]), ast.Compare(same, [ast.NotEq()])]
            ) if ast.unparse(one) == ast.unparse(same):
                sentence = f"The test in HERE is true if `{ast.unparse(one)}` differs from either."
                yield "idle_test", node, f"{sentence} To rule out both, it needs `and`, not `or`."
            case ast.Expr(ast.Compare(ast.Name(name), [ast.Eq()])):
                sentence = f"`==` in HERE only compares, and leaves `{name}` as it was."
                yield "idle_test", node, f"{sentence} To store a value, write one `=`."
            case ast.BoolOp(_, [ast.Compare(_, [ast.Eq() | ast.NotEq()]), other]) if _is_no_test(
                other, function
            ):
                sentence = f"In HERE, `{ast.unparse(other)}` is not compared with anything."
                advice = "Each side of `and` or `or` needs a whole comparison of its own."
                yield "half_a_test", node, f"{sentence} {advice}"
            case ast.BinOp(ast.BinOp(_, ast.Pow(), ast.Constant(1)), ast.Div(), ast.Constant()):
                sentence = "`**` is worked out before `/`, so the power in HERE is 1."
                yield "misread", node, f"{sentence} Put brackets round the fraction."
            case ast.Call(ast.Name("len"), [values]) if isinstance(
                stands_for(values, function), ast.Compare
            ):
                sentence = "`len` in HERE counts the False items too."
                yield "misread", node, f"{sentence} `np.sum` counts only those that are True."
            case ast.Call(
                ast.Name("len"), [ast.BinOp(ast.Name(), ast.Add() | ast.Sub(), ast.Constant(int()))]
            ):
                sentence = "The sum inside `len` in HERE changes the items, not their number."
                yield "misread", node, f"{sentence} Close the bracket of `len` first."
            case ast.Call(ast.Name("abs") | ast.Attribute(_, "abs"), [ast.Compare()]):
                sentence = "`abs` in HERE gets the True or False of a comparison."
                yield "misread", node, f"{sentence} Close its bracket before you compare."
            case ast.Return(ast.Tuple(parts)) | ast.Assign([ast.Name()], ast.Tuple(parts)) if any(
                _is_decimal_comma(*pair, node) for pair in itertools.pairwise(parts)
            ):
                sentence = "The comma inside the number in HERE makes two values of it."
                yield "decimal_comma", node, f"{sentence} Write decimals with a point."
            case ast.BinOp(ast.Constant(), ast.Mult(), values) | ast.BinOp(
                values, ast.Mult(), ast.Constant()
            ) if _is_list_of_results(stands_for(values, function)):
                sentence = "Multiplying the list in HERE repeats it."
                yield "repeated", node, f"{sentence} To multiply its items, make it an `np.array`."
            case ast.Assert(ast.Tuple()):
                sentence = "The `assert` in HERE can never fail."
                yield "weak_assert", node, f"{sentence} Remove the brackets round its two parts."
            case ast.Assert(ast.BoolOp(ast.Or())):
                sentence = "With `or`, the `assert` in HERE passes when just one claim is true."
                yield "weak_assert", node, f"{sentence} Give each claim its own `assert`."
            case ast.Call(ast.Attribute(_, "axvline" | "axhline" as name), [_, _]):
                sentence = f"`{name}` in HERE draws one line, at its first number."
                yield "one_line", node, f"{sentence} Call it once for each line."


def _texts(call: ast.Call) -> set[str]:
    """Its arguments that are constants, unless `data=` makes them names of columns."""
    if any(each.arg == "data" for each in call.keywords):
        return set()
    given = [*call.args, *(each.value for each in call.keywords if each.arg == "bins")]
    return {str(each.value) for each in given if isinstance(each, ast.Constant)}


def _is_no_test(node: ast.expr, function: Definition) -> bool:
    value = stands_for(node, function)
    if isinstance(value, ast.Constant):
        return not isinstance(value.value, bool)
    return isinstance(value, ast.Call) and draws(value) and "True" not in ast.unparse(value)


def _is_list_of_results(node: ast.expr) -> bool:
    return isinstance(node, ast.ListComp) or (isinstance(node, ast.List) and not node.elts)


def _is_decimal_comma(left: ast.expr, right: ast.expr, statement: ast.AST) -> bool:
    """Two whole numbers with only a comma between them, where a pair makes little sense."""
    if isinstance(statement, ast.Return) and ast.BinOp not in (type(left), type(right)):
        return False
    while isinstance(left, ast.BinOp):
        left = left.right
    while isinstance(right, ast.BinOp):
        right = right.left
    whole = all(isinstance(n, ast.Constant) and type(n.value) is int for n in (left, right))
    return whole and (left.end_lineno, left.end_col_offset) == (right.lineno, right.col_offset - 1)


def notebook_values(function: Definition, namespace: Namespace) -> Iterator[Slip]:
    """The notebook's data, read by a function that leaves a value of its own unused."""
    parameters = [each.arg for each in function.args.args]
    assigned = [
        target.id
        for node in ast.walk(function)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    ]
    read, own = names_in(function, ast.Load), {*names_in(function, ast.Store), *parameters}
    unused = [name for name in (*parameters, *assigned) if name not in read]
    outer = {name for name in read - own if _is_data(namespace.get(name))}
    text = ast.unparse(function)
    uses = [node.id for node in ast.walk(function) if isinstance(node, ast.Name)]
    measured = [name for name in parameters if 0 < uses.count(name) == text.count(f"len({name})")]
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in outer:
            sentence = f"`{node.id}` in HERE is the notebook's, and the same on every call."
            if unused:
                meant = _meant(node.id, unused)
                yield "notebook_value", node, f"{sentence} Your function never uses `{meant}`."
            elif measured and np.ndim(namespace[node.id]):
                use = f"Your function uses only the length of `{_meant(node.id, measured)}`."
                yield "notebook_value", node, f"{sentence} {use}"


def _meant(name: str, candidates: list[str]) -> str:
    """Most likely the one that is spelt alike, as `treated` is for `treated_days`."""
    return next((each for each in candidates if each in name.split("_")), candidates[0])


def _is_data(value: object) -> bool:
    return isinstance(value, numbers.Number) or hasattr(type(value), "__array__")


# Calls that change nothing, so that their only use is what they give back.
GIVES_A_COPY = re.compile(
    r"(np\.(append|delete|insert|sort|array|concatenate|round|abs|sqrt|sum|mean|median|polyfit)"
    r"|pd\.(concat|to_datetime)|rng\.(?!shuffle)\w+|round|abs|sorted|sum|int|float"
    r"|[\w.\[\]']+\.(dropna|fillna|drop|sort_values|reset_index|set_index|rename|astype|round"
    r"|copy|replace|strip|lower|upper))\((?!.*\b(inplace|out)=)"
)
GIVES_NONE = re.compile(
    r"(rng|[\w.]*random)\.shuffle\([^()]*\)$"
    r"|(?!(np|numpy)\.)\w+\.(append\(.*|extend\(.*|sort\((reverse=\w+)?|reverse\()\)$"
)
SUMMARIES = ("mean", "median", "sum", "std", "var", "min", "max", "copy")
PLOT_WORDS = re.compile(
    r"plt\.([xy]label|title|legend|[xy]lim|[xy]scale)|\w+\.set_([xy]label|title)"
)


def lost_results(function: Definition) -> Iterator[Slip]:
    read = names_in(function, ast.Load)
    for node in ast.walk(function):
        match node:
            case ast.Expr(value) if isinstance(
                value, ast.BinOp | ast.Compare
            ) or GIVES_A_COPY.match(ast.unparse(value)):
                sentence = f"`{ast.unparse(node)}` in HERE is worked out and then thrown away."
                yield "discarded", node, f"{sentence} Store it with `=`, or `return` it."
            case ast.Assign([ast.Attribute() as target]) if _is_plot_word(target):
                name = ast.unparse(target)
                sentence = f"`{name} = ...` in HERE replaces that function, and does not call it."
                yield "plot_words", node, f"{sentence} Write `{name}(...)`, and restart the kernel."
            case ast.Expr(ast.Attribute() as value) if _is_plot_word(value):
                yield "plot_words", node, _never_called(value)
            case ast.Assign([ast.Name(name)], value) if name not in read and draws(value):
                if name != "_":
                    yield "unused_draw", node, f"`{name}` is drawn in HERE, and then never used."
        for used in _values_used(node):
            if isinstance(used, ast.Call) and GIVES_NONE.match(ast.unparse(used)):
                sentence = (
                    f"`{called(used)}` in HERE changes what it is given, and gives back `None`."
                )
                advice = "Put it on a line of its own, with no `=`, and then use what it changed."
                yield "gives_none", used, f"{sentence} {advice}"
            elif isinstance(used, ast.Attribute) and _is_method(used):
                yield "uncalled", used, _never_called(used)
        yield from _after_return(node)
    yield from _labelled_twice(function)
    yield from _filled_for_nothing(function)


def _values_used(node: ast.AST) -> list[ast.expr | None]:
    match node:
        case ast.Return(value) | ast.Assign(_, value):
            return [value]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Call(ast.Attribute(_, "append"), arguments):
            return [*arguments]
        case ast.Call(_, arguments):
            # A method may be handed to a function on purpose.
            return [each for each in arguments if isinstance(each, ast.Call)]
    return []


def _is_method(node: ast.Attribute) -> bool:
    return node.attr in SUMMARIES and ast.unparse(node.value) not in ("self", "np", "numpy")


def _is_plot_word(node: ast.Attribute) -> bool:
    return bool(PLOT_WORDS.fullmatch(ast.unparse(node)))


def _never_called(node: ast.Attribute) -> str:
    return f"`.{node.attr}` in HERE is never called. Put round brackets after it."


def _after_return(node: ast.AST) -> Iterator[Slip]:
    body = getattr(node, "body", None)
    if isinstance(node, ast.FunctionDef) and isinstance(body, list):
        for statement, following in itertools.pairwise(body):
            if isinstance(statement, ast.Return) and not isinstance(following, ast.Expr | ast.Pass):
                sentence = (
                    "The `return` in HERE ends the function, so the lines below it never run."
                )
                yield "unreached", statement, sentence


def _labelled_twice(function: Definition) -> Iterator[Slip]:
    labels = [n for n in ast.walk(function) if isinstance(n, ast.Call) and "label" in called(n)]
    names = [ast.unparse(each.func) for each in labels]
    if len(names) == 2 and names[0] == names[1]:
        sentence = f"Both of your labels use `{names[0]}`, so the one in HERE replaces the other."
        yield "plot_words", labels[1], f"{sentence} One is for x, and one for y."


def _filled_for_nothing(function: Definition) -> Iterator[Slip]:
    nodes = list(ast.walk(function))
    read = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    appends = [n for n in nodes if isinstance(n, ast.Attribute) and n.attr == "append"]
    filled = [ast.unparse(each.value) for each in appends]
    for node, name in zip(appends, filled, strict=True):
        is_own = [ast.unparse(value) for value in values_of(name, function)] == ["[]"]
        if is_own and read.count(name) == filled.count(name):
            sentence = f"You collect results in `{name}` (HERE), and then never use it."
            yield "unused_list", node, f"{sentence} Check what you `return`."
