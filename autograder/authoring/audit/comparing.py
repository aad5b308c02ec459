"""Look for a call on which a mutant differs from its original. In doubt, it differs.

Each version of the answer runs in a process of its own, and is read through the checks' probe.
"""

import ast
import copy
import itertools
import math
import numbers
import random
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from autograder.authoring.audit.mutants import Mutant
from autograder.authoring.audit.subjects import MODEL, CheckedCall, Subject, make_judging
from autograder.grading.solution import has_objects, open_notebook
from autograder.kit.answers import Answer
from autograder.kit.plain import Opaque
from autograder.kit.protocol import COLOUR, Arguments, Keywords, Panel, Stopped, split
from autograder.kit.verdicts import Failure
from autograder.kit.wording import show, show_call
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import RemoteProbe, StudentProcess

# The clock only ends a search early, so a slower machine finds no hole that a faster one does not.
FEWEST_CALLS, MOST_CALLS, MOST_PLOTS = 16, 400, 20
CALL_SECONDS, SECONDS_FOR_A_MUTANT = 1, 0.5
# A mutant gets this many times its seconds while there is too little evidence.
PATIENCE = 20
# The first calls keep to the kinds and signs of the checks' own, to show a difference that matters.
TAME_CALLS = 8
# Only these can turn one fair way to draw into another, as `< 0.5` into `> 0.5` does.
MAY_MIRROR = ("operator", "constant", "order")
PAIRED_CALLS, DRAWS_A_CALL = 8, 200
# Standard errors between two means. A false alarm here only asks a person to look.
LARGEST_GAP = 4.5
# Draws that nearly always agree come from one recipe, so the rest are a true difference.
MOST_AGREEMENT = 0.9
HANDLES_GAPS = re.compile(r"nan|(drop|fill|is|not|skip)(na|null)")
MAY_DRAW = re.compile(r"random|rng|rvs|\.sample\(")
MARKS = ("points", "lines", "shapes")
REACHED = "_audit_reached"
# What a run did, by part: its result, what it printed, the title of its plot and so on.
Behaviour = dict[str, Any]
# Whether it is the same, and a sentence that says how that is known.
Conclusion = tuple[bool, str]


class _Incomparable(Exception):
    """A result is an object that has no plain form."""


class _Version:
    """One answer, loaded below the notebook's cells."""

    def __init__(
        self, subject: Subject, process: StudentProcess, sources: list[str], draws_plot: bool
    ) -> None:
        self.draws_plot = draws_plot
        self._draws: dict[tuple[str, str, int, int], list[Any]] = {}
        self.subject, self.process, self.cells = subject, process, [len(sources)]
        # A fork starts from its seed, so a random function gets a new fork for each call.
        self.may_draw = bool(MAY_DRAW.search("\n".join(sources)))
        self.probe = RemoteProbe(process, "0", self.cells)

    def reseed(self, seed: int) -> None:
        self.probe.close()
        self.probe = RemoteProbe(self.process, str(seed), self.cells)

    def is_function(self, name: str) -> bool:
        return self.probe.look_up(name).kind in ("function", "stub")

    def has_reached_mutation(self) -> bool:
        return self.probe.look_up(REACHED).kind != "missing"

    def read_values(self) -> Behaviour:
        judging = make_judging(self.subject, self.probe)
        names = [name for name in self.subject.names if not self.is_function(name)]
        try:
            values = [Answer(name, judging).value for name in names]
        except Failure as failure:
            return {"error": failure.problem.rstrip(".")}
        plot: Behaviour = {}
        if self.draws_plot:
            plot = _describe_panels(self.probe.draw_cells().panels)
            # The solution's plot sets no more than its data and its labels.
            plot = {part: plot[part] for part in (*MARKS, "labels")}
            values = [value for value in values if not has_objects(value)]
        return {"result": values[0] if len(values) == 1 else values, **plot}

    def call(self, like: CheckedCall, arguments: Arguments, seed: int) -> Behaviour:
        if self.may_draw:
            self.reseed(seed)
        try:
            if like.is_plot:
                drawing = self.probe.draw(like.name, arguments)
                crash, parts = drawing.crash, _describe_panels(drawing.panels)
            else:
                seen = self.probe.observe(like.name, arguments, True)
                crash = seen.crash
                parts = {"result": seen.result, "printed": seen.printed}
                with suppress(_Incomparable):
                    parts["arguments"] = _flatten(seen.arguments)
        except Stopped:
            return {"error": "too slow"}
        return {"error": crash.kind} if crash else parts

    def draw_many(self, name: str, arguments: Arguments, seed: int, times: int) -> list[Any]:
        """Give many results of one call, or fewer if it raises or is slow."""
        key = name, repr(arguments), seed, times
        if key not in self._draws:
            self.reseed(seed)
            results = self._draws[key] = []
            # Give up as soon as the pace shows that they would take too long.
            with suppress(Stopped):
                while len(results) < times:
                    made = self.probe.call(name, arguments, times - len(results))
                    results += made.values
                    is_slow = self.probe.seconds * times > 3 * CALL_SECONDS * len(results)
                    if made.crash or is_slow:
                        break
        return self._draws[key]


class Comparison(ExitStack):
    """Compares mutants with the right answer that they were made from."""

    def __init__(
        self,
        subject: Subject,
        label: str,
        calls: Sequence[CheckedCall],
        sandbox: Sandbox,
        *,
        draws_plot: bool = False,
    ) -> None:
        super().__init__()
        self.subject, self.label, self.calls, self.sandbox = subject, label, calls, sandbox
        self.draws_plot = draws_plot
        self.source = subject.right_answers[label]
        nodes = list(ast.walk(ast.parse(self.source)))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        self.constants = [value for value in values if len(str(value)) < 20]
        self.constants += [math.nan] * bool(HANDLES_GAPS.search(self.source))
        # An answer that raises on purpose is judged on its errors too.
        self.raises = any(isinstance(node, ast.Raise | ast.Assert) for node in nodes)
        self._versions: dict[str, _Version] = {}
        self._behaviours: dict[tuple[str, str, int], Behaviour] = {}

    def compare(self, mutant: Mutant) -> Conclusion:
        """Say whether a mutant does just what its original does, or else what the model does."""
        try:
            with ExitStack() as stack:
                version = self._load(_mark_line(mutant.source, mutant.line), stack)
                conclusion = self._compare(version, self.label, mutant.kind in MAY_MIRROR)
                if not conclusion[0] and self.label != MODEL:
                    version.reseed(0)
                    if self._compare(version, MODEL, may_mirror=False)[0]:
                        return True, "It does the same as the model."
                return conclusion
        except _Incomparable:
            return False, "The audit could not compare its results: they are objects."
        except Stopped as stop:
            return False, f"The audit could not compare its results: it {stop.what}."

    def _load(self, source: str, stack: ExitStack, seed: int = 0) -> _Version:
        subject = self.subject
        answers = [*subject.right_answers.values(), source]
        cells = subject.make_notebook(source, whole=False, also_for=answers)
        sources = [cell.source for cell in cells]
        limits = replace(subject.assignment.master.limits, call_seconds=CALL_SECONDS)
        notebook = open_notebook(subject.assignment, self.sandbox, sources, str(seed), limits)
        version = _Version(subject, stack.enter_context(notebook), sources, self.draws_plot)
        stack.callback(lambda: version.probe.close())
        return version

    def _right(self, label: str) -> _Version:
        if label not in self._versions:
            self._versions[label] = self._load(self.subject.right_answers[label], self)
        return self._versions[label]

    def _compare(self, mutant: _Version, label: str, may_mirror: bool) -> Conclusion:
        original = self._right(label)
        expected, got = original.read_values(), mutant.read_values()
        if "error" in expected:
            return False, ""
        if _differ(expected, got, expected):
            if type(got.get("result")) is float and self._is_within_chance(got["result"]):
                return True, "Its value is one that the original gives too, by chance."
            return False, f"Its value differs{_describe_difference(expected, got)}."
        conclusion, reached = (True, "It gives the same value."), mutant.has_reached_mutation()
        for name in filter(original.is_function, self.subject.names):
            if not any(call.name == name for call in self.calls):
                return False, "The audit could not make up calls for it."
            conclusion, reached = self._compare_function(name, mutant, label, may_mirror, reached)
            if not conclusion[0]:
                return conclusion
        return conclusion if reached else (False, "No call reached the changed line.")

    @cached_property
    def _values_by_chance(self) -> list[Any]:
        values = []
        for seed in range(1, 13):
            with ExitStack() as stack:
                values.append(self._load(self.source, stack, seed).read_values().get("result"))
        return values

    def _is_within_chance(self, value: float) -> bool:
        """Say whether a simulated number lies within the spread of its original's runs."""
        if not self._right(self.label).may_draw:
            return False
        usual = self._values_by_chance
        if not all(type(number) in (int, float) for number in usual):
            return False
        return bool(abs(value - np.mean(usual)) < 3 * np.std(usual) > 1e-12 * abs(value))

    def _compare_function(
        self, name: str, mutant: _Version, label: str, may_mirror: bool, reached: bool
    ) -> tuple[Conclusion, bool]:
        """Give the conclusion, and whether the changed line has run."""
        seen = [call for call in self.calls if call.name == name]
        like = next((call for call in seen if call.is_plot), seen[0])
        model = self._right(MODEL).call(like, like.arguments, 0)
        if "lim(" not in self.subject.right_answers[MODEL]:
            model.pop("limits", None)
        seen_arguments = [call.arguments for call in seen]
        edges = TAME_CALLS + len(list(_make_edge_calls(seen_arguments, self.constants)))
        made_up = list(itertools.islice(_make_calls(seen_arguments, self.constants), MOST_CALLS))
        start, agreed, aside = mutant.process.watchdog.seconds, 0, ""
        for number, arguments in enumerate(made_up):
            expected = self._call_right(label, like, arguments, number)
            if expected.get("error") == "too slow" or ("error" in expected and not self.raises):
                continue
            got, call = mutant.call(like, arguments, number), show_call(name, arguments).strip("`")
            reached = reached or mutant.has_reached_mutation()
            if not _differ(expected, got, model):
                agreed += 1
            elif self._is_disputed(label, like, arguments, number):
                aside = aside or f" It differs on {call}, but so do right answers."
            elif may_mirror and "result" in got and self._is_random(label, name, arguments):
                if _vary_alike(name, self._right(label), mutant, [arguments, *made_up]):
                    return (True, "It draws in another way, but with the same distribution."), True
                return (False, f"It differs on {call}, under the same seed."), reached
            else:
                return (False, f"It differs on {call}{_describe_difference(expected, got)}."), True
            spent = (mutant.process.watchdog.seconds - start) / SECONDS_FOR_A_MUTANT
            is_enough = spent > 1 or (like.is_plot and agreed >= MOST_PLOTS)
            has_evidence = agreed >= FEWEST_CALLS and number >= edges and reached
            if (is_enough and has_evidence) or spent > PATIENCE:
                break
        if agreed < FEWEST_CALLS:
            return (False, "Too few other calls could be tried to say that it is the same."), True
        return (True, f"It does the same on {agreed} made-up calls.{aside}"), reached

    def _call_right(
        self, label: str, like: CheckedCall, arguments: Arguments, number: int
    ) -> Behaviour:
        """Call a right answer. `number` is the call's place among those made up, and its seed."""
        key = (label, like.name, number)
        if key not in self._behaviours:
            self._behaviours[key] = self._right(label).call(like, arguments, number)
        return self._behaviours[key]

    def _is_random(self, label: str, name: str, arguments: Arguments) -> bool:
        version = self._right(label)
        results = version.draw_many(name, arguments, 0, 20) if version.may_draw else []
        return any(not _are_same(result, results[0]) for result in results)

    def _is_disputed(
        self, label: str, like: CheckedCall, arguments: Arguments, number: int
    ) -> bool:
        """Say whether the right answers disagree on a call, so that the question demands nothing."""
        labels = self.subject.right_answers
        expected = self._call_right(label, like, arguments, number)
        others = [self._call_right(other, like, arguments, number) for other in labels]
        others = [other for other in others if other.get("error") != "too slow"]
        if any(("error" in other) != ("error" in expected) for other in others):
            return True
        if all(_are_same(other.get("result"), expected.get("result")) for other in others):
            return False
        # Answers that are random, or give their results in other forms, disagree on every call.
        usual = [self._right(other).call(like, like.arguments, 0).get("result") for other in labels]
        agree_as_a_rule = all(_are_same(result, usual[0]) for result in usual)
        return agree_as_a_rule and not self._is_random(MODEL, like.name, arguments)


def _mark_line(source: str, line: int) -> str:
    """Make the code set a name just before it runs the statement on this line."""
    tree = ast.parse(source)
    values = (value for node in ast.walk(tree) for _, value in ast.iter_fields(node))
    places = [
        (block, index)
        for block in values
        if isinstance(block, list)
        for index, node in enumerate(block)
        if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]
    # The walk goes from the outside in, so the last is the innermost.
    for block, index in places[-1:]:
        block.insert(index, ast.parse(f"globals()[{REACHED!r}] = True").body[0])
    return ast.unparse(tree)


def _describe_panels(panels: list[Panel]) -> Behaviour:
    """Describe a plot, whatever the order of its marks and the names of their colours."""
    marks: dict[str, list[Any]] = {kind: [] for kind in MARKS}
    for number, panel in enumerate(panels):
        own: dict[str, list[tuple[list[Any], float]]] = {kind: [] for kind in MARKS}
        for layer in panel.layers:
            places, colours = np.delete(layer.rows, COLOUR, axis=1).tolist(), layer.rows[:, COLOUR]
            if layer.kind == "line":
                own["lines"] += [(places, colour) for colour in colours[:1]]
            elif layer.kind != "steps":
                kind = {"points": "points", "bars": "shapes", "stems": "lines"}[layer.kind]
                own[kind] += zip(places, colours, strict=True)
        own["shapes"] += [([area], 0) for area in panel.shaded]
        own["shapes"] += [([box.position, *box.quartiles], 0) for box in panel.boxes]
        for kind, found in own.items():
            groups: dict[float, int] = {}
            for place, colour in sorted(found, key=lambda mark: repr(mark[0])):
                marks[kind].append([number, place, groups.setdefault(colour, len(groups))])
    axes = [axis for panel in panels for axis in (panel.x, panel.y)]
    return marks | {
        "scales": [axis.scale for axis in axes],
        "labels": [axis.label for axis in axes if axis.label],
        "limits": [[axis.low, axis.high] for axis in axes],
        "title": [panel.title for panel in panels if panel.title],
        "legend": [entry for panel in panels for entry in panel.legend],
    }


def _differ(expected: Behaviour, got: Behaviour, model: Behaviour) -> bool:
    """Compare two runs. A part that the model solution leaves empty is not asked for."""
    asked = (part for part, value in model.items() if part == "result" or value)
    parts = {"result", "error", "arguments", *asked}
    # Lines beside the model's points are an extra. Lines in place of its points are the answer.
    if any(model.get(kind) and not expected.get(kind) for kind in MARKS):
        parts |= set(MARKS)
    return not all(_are_same(expected.get(part), got.get(part)) for part in parts)


def _describe_difference(expected: Behaviour, got: Behaviour) -> str:
    old, new = (run.get("error") or show(run.get("result"), 15) for run in (expected, got))
    if old != new:
        return f": {new}, not {old}"
    parts = [part for part in expected if not _are_same(expected[part], got.get(part))]
    return f", in its {' and '.join(parts[:2])}"


def _flatten(value: Any) -> Any:
    """Turn plain data into nested lists. Labels stay, and the kind of container does not."""
    match value:
        case Opaque():
            raise _Incomparable
        case pd.DataFrame() | pd.Series():
            return _flatten([[list(labels) for labels in value.axes], value.to_numpy()])
        case np.ndarray():
            return value.tolist() if value.dtype.kind in "biuf" else _flatten(value.tolist())
        case dict() | set():
            return sorted(map(_flatten, value.items() if type(value) is dict else value), key=repr)
        case list() | tuple():
            return [_flatten(item) for item in value]
    return value


def _are_same(one: Any, other: Any) -> bool:
    """Compare plain data far more strictly than a check does, since a check has passed both."""
    one, other = _flatten(one), _flatten(other)
    if isinstance(one, list) and isinstance(other, list):
        return one == other or (len(one) == len(other) and all(map(_are_same, one, other)))
    if isinstance(one, float) or isinstance(other, float):
        with suppress(TypeError, OverflowError):
            both_nan = math.isnan(one) and math.isnan(other)
            return both_nan or math.isclose(one, other, rel_tol=1e-11, abs_tol=1e-300)
    return bool(one == other)


def _vary_alike(name: str, original: _Version, mutant: _Version, calls: list[Arguments]) -> bool:
    """Say whether two random functions have one distribution. Shared seeds show a small shift."""
    compared = agreed = 0
    for seed, arguments in enumerate(calls[: 5 * PAIRED_CALLS]):
        ours = original.draw_many(name, arguments, seed, DRAWS_A_CALL)
        if len(ours) < DRAWS_A_CALL:
            continue
        theirs = mutant.draw_many(name, arguments, seed, DRAWS_A_CALL)
        try:
            pairs = list(zip(ours, theirs, strict=True))
            gaps = np.array([_summarise(one) - _summarise(other) for one, other in pairs])
        except (TypeError, ValueError):
            return False
        errors = gaps.std(axis=0) / np.sqrt(len(gaps))
        if not (np.abs(gaps.mean(axis=0)) <= LARGEST_GAP * errors + 1e-12).all():
            return False
        agreed += sum(_are_same(one, other) for one, other in pairs)
        if (compared := compared + 1) == PAIRED_CALLS:
            return agreed <= MOST_AGREEMENT * PAIRED_CALLS * DRAWS_A_CALL
    return False


def _summarise(result: Any) -> Any:
    values = np.array(result, dtype=float).ravel()
    if not values.size:
        return np.zeros(10)
    by_place = values @ np.linspace(-1, 1, values.size)
    basic = np.array([values.size, values.mean(), values.std(), values[0], by_place])
    return np.concatenate([basic, basic**2])


def _make_calls(seen: list[Arguments], constants: list[Any]) -> Iterator[Arguments]:
    """Make up calls like the checks' own, with other sizes, ties, bounds, signs and fractions.

    They never end, and are always the same. The answer's behaviour may turn at its `constants`.
    """
    chance = random.Random(0)
    small = sorted(seen, key=lambda arguments: len(repr(arguments)))
    for count in itertools.count():
        if count == TAME_CALLS:
            yield from _make_edge_calls(seen, constants)
        # Small calls are quick, and make a difference easy to see.
        like = small[int(len(small) * chance.random() ** 2)]
        values = copy.deepcopy(_list_values(like))
        varier = _Varier(chance, constants, values, is_wild=count >= TAME_CALLS and count % 2 == 0)
        yield _with_values(like, [varier.vary(value) for value in values])


def _make_edge_calls(seen: list[Arguments], constants: list[Any]) -> Iterator[Arguments]:
    """Put each argument of one call in turn at each number that it might be compared with."""
    like = sorted(seen, key=lambda arguments: len(repr(arguments)))[len(seen) // 2]
    values = _list_values(like)
    firsts = [x for value in values if isinstance(value, list | np.ndarray) for x in value[:1]]
    edges = dict.fromkeys(x for x in (*constants, 0, *values, *firsts) if _is_number(x))
    for edge, (place, value) in itertools.product(edges, enumerate(values)):
        if _is_number(value):
            other = edge if isinstance(value, numbers.Integral) else float(edge)
        elif isinstance(value, list | np.ndarray) and len(value) and _is_number(value[0]):
            other = [edge, *value[1:]] if isinstance(value, list) else np.append(edge, value[1:])
        else:
            continue
        yield _with_values(like, [*values[:place], other, *values[place + 1 :]])


def _list_values(arguments: Arguments) -> list[Any]:
    by_position, by_name = split(arguments)
    return [*by_position, *by_name.values()]


def _with_values(like: Arguments, values: list[Any]) -> Arguments:
    by_position, by_name = split(like)
    named = dict(zip(by_name, values[len(by_position) :], strict=True))
    return (*values[: len(by_position)], *([Keywords(named)] if named else []))


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


class _Varier:
    """Varies the arguments of one call. Those of equal length stay of equal length."""

    def __init__(
        self, chance: random.Random, constants: list[Any], arguments: list[Any], is_wild: bool
    ) -> None:
        self.chance, self.is_wild = chance, is_wild
        items = [
            x for given in arguments if isinstance(given, list | np.ndarray) for x in given[:5]
        ]
        self.turning = [x for x in (*constants, *arguments, *items) if _is_number(x)] + [0, 1]
        self.texts = [x for x in constants if isinstance(x, str)]
        self.rows: dict[int, list[int]] = {}
        self.resizes = chance.random() < 0.6

    def vary(self, value: Any) -> Any:
        if isinstance(value, bool | np.bool_):
            return self.chance.random() < 0.5
        if _is_number(value):
            return self._number(value) if self.chance.random() < 0.75 else value
        if isinstance(value, str):
            forms = [value.upper(), value.lower(), f" {value} ", value[1:], value * 2, ""]
            return self.chance.choice([value] * 6 + forms + self.texts) if self.is_wild else value
        if isinstance(value, dict):
            return {key: self.vary(item) for key, item in value.items()}
        if type(value) is tuple:
            return tuple(map(self.vary, value))
        if hasattr(value, "iloc"):
            return self._table(value.iloc[self._rows(len(value))].copy())
        if isinstance(value, list | range) or (isinstance(value, np.ndarray) and value.ndim):
            items = self._items([value[row] for row in self._rows(len(value))])
            return np.array(items) if isinstance(value, np.ndarray) else items
        return value

    def _rows(self, length: int) -> list[int]:
        if length not in self.rows:
            rows = self.chance.sample(range(length), length)
            if length and self.resizes:
                size = self.chance.randint(0 if self.is_wild else 2, min(length, 30) + 3)
                rows = self.chance.choices(rows, k=size)
            self.rows[length] = sorted(rows) if self.chance.random() < 0.4 else rows
        return self.rows[length]

    def _items(self, items: list[Any]) -> list[Any]:
        share = self.chance.choice([0, 0.3, 1])
        return [self.vary(item) if self.chance.random() < share else item for item in items]

    def _table(self, table: Any) -> Any:
        if table.ndim == 1:
            return type(table)(self._items(list(table)), index=table.index, name=table.name)
        for name in table:
            table[name] = self._items(list(table[name]))
        return table

    def _number(self, value: Any) -> Any:
        if not math.isfinite(value):
            return value
        chance, is_whole = self.chance, isinstance(value, numbers.Integral)
        sign = -1 if value < 0 else 1
        if not self.is_wild:
            if is_whole:
                return sign * chance.randint(min(abs(value), 1), max(abs(value) * 3 // 2, 12))
            return value * chance.uniform(0.3, 1.1)
        turn = chance.choice(self.turning)
        fraction = value * chance.uniform(0.3, 1.5) + chance.random() / 10
        other = chance.choice([turn, turn, turn, turn + 1, turn - 1, -value, 3 * value, fraction])
        return other if is_whole else float(other)
