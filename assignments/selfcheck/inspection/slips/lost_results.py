"""Work that a function does, or means to do, and that never reaches its result."""

import ast
import itertools
import re
from collections.abc import Iterator

from ..source import Definition
from .syntax import Slip, called, draws, names_in, values_of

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
