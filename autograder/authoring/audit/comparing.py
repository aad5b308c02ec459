"""Look for a call on which a mutant differs from its original. In doubt, it differs.

Each version of the answer runs in a process of its own, and is read through the checks' probe.
"""

import ast
import math
import re
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from autograder.authoring.audit.calls import make_calls
from autograder.authoring.audit.mutants import Mutant
from autograder.authoring.audit.subjects import MODEL, CheckedCall, Subject, make_judging
from autograder.grading.solution import has_objects, open_notebook
from autograder.kit.answers import Answer
from autograder.kit.plain import Opaque
from autograder.kit.protocol import COLOUR, Arguments, Panel, Stopped
from autograder.kit.verdicts import Failure
from autograder.kit.wording import show, show_call
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.host.process import RemoteProbe

# The clock only ends a search early, so a slower machine finds no hole that a faster one does not.
FEWEST_CALLS, MOST_PLOTS = 16, 20
CALL_SECONDS, SECONDS_FOR_A_MUTANT = 1, 0.5
# A mutant gets this many times its seconds while there is too little evidence.
PATIENCE = 20
# A right answer's process serves all of its mutants.
PROCESS_SECONDS = 3600
# Only these can turn one fair way to draw into another, as `< 0.5` into `> 0.5` does.
MAY_MIRROR = ("operator", "constant", "order")
PAIRED_CALLS, DRAWS_A_CALL = 8, 200
# Standard errors between two means. A false alarm here only asks a person to look.
LARGEST_GAP = 4.5
# Draws that nearly always agree come from one recipe, so the rest are a true difference.
MOST_AGREEMENT = 0.9
HANDLES_GAPS = re.compile(r"nan|(drop|fill|is|not|skip)(na|null)")
MARKS = ("points", "lines", "shapes")
REACHED = "_audit_reached"
# The first cell of each version, by which two of them make a call under one seed.
RESEED = """def _audit_reseed(seed):
    from autograder.sandbox.guest.seeds import reseed
    reseed(str(seed), globals())"""
# What a run did, by part: its result, what it printed, the title of its plot and so on.
Behaviour = dict[str, Any]


class _Differs(Exception):
    """A mutant differs from its original, or may do. The text says how."""


class _Version:
    """One answer, loaded below the notebook's cells. It makes no call twice."""

    def __init__(self, subject: Subject, probe: RemoteProbe) -> None:
        self.subject, self.probe = subject, probe
        self._behaviours: dict[tuple[str, str, int], Behaviour] = {}
        self._draws: dict[tuple[str, str, int, int], list[Any]] = {}

    def is_function(self, name: str) -> bool:
        return self.probe.look_up(name).kind in ("function", "stub")

    def has_reached_mutation(self) -> bool:
        return self.probe.look_up(REACHED).kind != "missing"

    def read_values(self, *, with_plot: bool) -> Behaviour:
        judging = make_judging(self.subject, self.probe)
        names = [name for name in self.subject.names if not self.is_function(name)]
        try:
            values = [Answer(name, judging).value for name in names]
        except Failure as failure:
            return {"error": failure.problem.rstrip(".")}
        plot: Behaviour = {}
        if with_plot:
            plot = _describe_panels(self.probe.draw_cells().panels)
            # The solution's plot sets no more than its data and its labels.
            plot = {part: plot[part] for part in (*MARKS, "labels")}
            values = [value for value in values if not has_objects(value)]
        return {"result": values[0] if len(values) == 1 else values, **plot}

    def call(self, like: CheckedCall, arguments: Arguments, seed: int) -> Behaviour:
        key = like.name, repr(arguments), seed
        if key not in self._behaviours:
            self.probe.call("_audit_reseed", (seed,), 1)
            try:
                self._behaviours[key] = self._observe(like, arguments)
            except Stopped:
                self._behaviours[key] = {"error": "too slow"}
        return self._behaviours[key]

    def _observe(self, like: CheckedCall, arguments: Arguments) -> Behaviour:
        if like.is_plot:
            drawing = self.probe.draw(like.name, arguments)
            crash, parts = drawing.crash, _describe_panels(drawing.panels)
        else:
            seen = self.probe.observe(like.name, arguments, True)
            crash, parts = seen.crash, {"result": seen.result, "printed": seen.printed}
            # Arguments that are objects can't be compared, and are passed over.
            with suppress(_Differs):
                parts["arguments"] = _flatten(seen.arguments)
        return {"error": crash.kind} if crash else parts

    def draw_many(self, name: str, arguments: Arguments, seed: int, times: int) -> list[Any]:
        """Give many results of one call, or fewer if it raises or is slow."""
        key = name, repr(arguments), seed, times
        if key not in self._draws:
            self.probe.call("_audit_reseed", (seed,), 1)
            results = self._draws[key] = []
            started = self.probe.seconds
            with suppress(Stopped):
                while len(results) < times:
                    made = self.probe.call(name, arguments, times - len(results))
                    results += made.values
                    # Give up as soon as the pace shows that they would take too long.
                    spent = self.probe.seconds - started
                    if made.crash or spent * times > 3 * CALL_SECONDS * len(results):
                        break
        return self._draws[key]

    def is_random(self, name: str, arguments: Arguments) -> bool:
        results = self.draw_many(name, arguments, 0, 20)
        return any(not _are_same(result, results[0]) for result in results)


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
        constants = [value for value in values if len(str(value)) < 20]
        constants += [math.nan] * bool(HANDLES_GAPS.search(self.source))
        self.made_up = {
            name: make_calls([call.arguments for call in calls if call.name == name], constants)
            for name in {call.name for call in calls}
        }
        # An answer that raises on purpose is judged on its errors too.
        self.raises = any(isinstance(node, ast.Raise | ast.Assert) for node in nodes)
        self._right = cache(lambda label: self._load(subject.right_answers[label], self))

    def compare(self, mutant: Mutant) -> tuple[bool, str]:
        """Say whether a mutant does just what its original or the model does, and how we know."""
        try:
            with ExitStack() as stack:
                version = self._load(_mark_line(mutant.source, mutant.line), stack)
                try:
                    return True, self._compare(version, self.label, mutant.kind in MAY_MIRROR)
                except _Differs as difference:
                    with suppress(_Differs):
                        self._compare(version, MODEL, may_mirror=False)
                        return True, "It does the same as the model."
                    return False, str(difference)
        except Stopped as stop:
            return False, f"The audit could not compare its results: it {stop.what}."

    def _load(self, source: str, stack: ExitStack, seed: int = 0) -> _Version:
        subject, assignment = self.subject, self.subject.assignment
        answers = [*subject.right_answers.values(), source]
        cells = subject.make_notebook(source, whole=False, also_for=answers)
        sources = [RESEED, *(cell.source for cell in cells)]
        limits = replace(
            assignment.master.limits, call_seconds=CALL_SECONDS, question_seconds=PROCESS_SECONDS
        )
        notebook = open_notebook(assignment, self.sandbox, sources, str(seed), limits)
        probe = RemoteProbe(stack.enter_context(notebook), "0", [len(sources)])
        return _Version(subject, stack.enter_context(closing(probe)))

    def _compare(self, mutant: _Version, label: str, may_mirror: bool) -> str:
        """Say why a mutant counts as the same as a right answer, or raise _Differs."""
        original = self._right(label)
        expected, got = (one.read_values(with_plot=self.draws_plot) for one in (original, mutant))
        if "error" in expected:
            raise _Differs
        if _differ(expected, got, expected):
            if self._is_within_chance(got.get("result")):
                return "Its value is one that the original gives too, by chance."
            raise _Differs(f"Its value differs{_describe_difference(expected, got)}.")
        evidence = "It gives the same value."
        for name in filter(original.is_function, self.subject.names):
            evidence = self._compare_function(name, mutant, original, may_mirror)
        if not mutant.has_reached_mutation():
            raise _Differs("No call reached the changed line.")
        return evidence

    @cached_property
    def _values_by_chance(self) -> list[Any]:
        values = []
        for seed in range(1, 13):
            with ExitStack() as stack:
                version = self._load(self.source, stack, seed)
                values.append(version.read_values(with_plot=self.draws_plot).get("result"))
        return values

    def _is_within_chance(self, value: object) -> bool:
        """Say whether a value is a simulated number, within the spread of its original's runs."""
        if type(value) is not float:
            return False
        usual = self._values_by_chance
        if not all(type(number) in (int, float) for number in usual):
            return False
        return bool(abs(value - np.mean(usual)) < 3 * np.std(usual) > 1e-12 * abs(value))

    def _compare_function(
        self, name: str, mutant: _Version, original: _Version, may_mirror: bool
    ) -> str:
        if not (seen := [call for call in self.calls if call.name == name]):
            raise _Differs("The audit could not make up calls for it.")
        like = next((call for call in seen if call.is_plot), seen[0])
        model = self._right(MODEL).call(like, like.arguments, 0)
        if "lim(" not in self.subject.right_answers[MODEL]:
            model = {**model, "limits": None}
        made_up, needed = self.made_up[name]
        start, agreed, aside = mutant.probe.seconds, 0, ""
        for seed, arguments in enumerate(made_up):
            expected = original.call(like, arguments, seed)
            if expected.get("error") == "too slow" or ("error" in expected and not self.raises):
                continue
            got, call = mutant.call(like, arguments, seed), show_call(name, arguments).strip("`")
            if not _differ(expected, got, model):
                agreed += 1
            elif self._is_disputed(expected, like, arguments, seed):
                aside = aside or f" It differs on {call}, but so do right answers."
            elif may_mirror and "result" in got and original.is_random(name, arguments):
                if _vary_alike(name, original, mutant, [arguments, *made_up]):
                    return "It draws in another way, but with the same distribution."
                raise _Differs(f"It differs on {call}, under the same seed.")
            else:
                raise _Differs(f"It differs on {call}{_describe_difference(expected, got)}.")
            spent = (mutant.probe.seconds - start) / SECONDS_FOR_A_MUTANT
            is_enough = spent > 1 or (like.is_plot and agreed >= MOST_PLOTS)
            has_evidence = agreed >= FEWEST_CALLS and seed >= needed
            if spent > PATIENCE or (is_enough and has_evidence and mutant.has_reached_mutation()):
                break
        if agreed < FEWEST_CALLS:
            raise _Differs("Too few other calls could be tried to say that it is the same.")
        return f"It does the same on {agreed} made-up calls.{aside}"

    def _is_disputed(
        self, expected: Behaviour, like: CheckedCall, arguments: Arguments, seed: int
    ) -> bool:
        """Say whether the right answers disagree on a call, so that the question demands nothing."""
        versions = [self._right(label) for label in self.subject.right_answers]
        others = [version.call(like, arguments, seed) for version in versions]
        others = [other for other in others if other.get("error") != "too slow"]
        if any(("error" in other) != ("error" in expected) for other in others):
            return True
        if all(_are_same(other.get("result"), expected.get("result")) for other in others):
            return False
        # Answers that are random, or give their results in other forms, disagree on every call.
        usual = [version.call(like, like.arguments, 0).get("result") for version in versions]
        agree_as_a_rule = all(_are_same(result, usual[0]) for result in usual)
        return agree_as_a_rule and not self._right(MODEL).is_random(like.name, arguments)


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
            raise _Differs("The audit could not compare its results: they are objects.")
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
