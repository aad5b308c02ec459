"""Look for a call on which a changed answer differs from its original. In doubt, it differs."""

import ast
import base64
import itertools
import json
import pickle
import re
import sys
import time
import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from autograder.authoring.audit.guest.chance import vary_alike
from autograder.authoring.audit.guest.figures import KINDS
from autograder.authoring.audit.guest.observing import Behaviour, Incomparable, Version, same
from autograder.authoring.audit.guest.variations import (
    TAME_CALLS,
    Invocation,
    on_the_edge,
    variations,
)

# The clock only ends a search early, so a slower machine finds no hole that a faster one does not.
FEWEST_CALLS, MOST_CALLS, MOST_PLOTS = 16, 400, 20
CALL_SECONDS, LOAD_SECONDS, SECONDS_FOR_A_CHANGE = 0.3, 20, 0.5
# A change gets this many times its seconds while there is too little evidence.
PATIENCE = 20
TOO_FEW = "Too few other calls could be tried to say that it is the same."
# Only these can turn one fair way to draw into another, as `< 0.5` into `> 0.5` does.
MAY_MIRROR = ("operator", "constant", "order")
HANDLES_GAPS = re.compile(r"nan|(drop|fill|is|not|skip)(na|null)")
# Whether it is the same, and a sentence that says how that is known.
Conclusion = tuple[bool, str]


def compare(notebook: dict[str, Any], task: dict[str, Any]) -> None:
    """Print a line of JSON for each change."""
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
        vars(pyplot)["show"] = lambda *_, **__: None
    comparison = _Comparison(notebook, task, task["original"])
    model = task["right_answers"][0]
    with_model = _Comparison(notebook, task, model) if model != task["original"] else None
    for index, (source, line, kind) in enumerate(task["changes"]):
        try:
            conclusion = comparison.of(Version(source, notebook, line), kind in MAY_MIRROR)
            if with_model and not conclusion[0]:
                alike, _ = with_model.of(Version(source, notebook, line), may_mirror=False)
                conclusion = (True, "It does the same as the model.") if alike else conclusion
        except Exception as error:  # results may be of any kind, and then there is no evidence
            cause = "they are objects" if isinstance(error, Incomparable) else repr(error)
            conclusion = False, f"The audit could not compare its results: {cause}."
        print(json.dumps([index, *conclusion]), flush=True)


class _Comparison:
    def __init__(self, notebook: dict[str, Any], task: dict[str, Any], original: str) -> None:
        self.names, self.notebook = task["names"], notebook
        self.right_answers = task["right_answers"]
        self.original = Version(original, notebook)
        self.model = Version(self.right_answers[0], notebook)
        self.seen: dict[str, list[Invocation]] = {}
        for name, arguments in task["calls"]:
            self.seen.setdefault(name, []).append(pickle.loads(base64.b64decode(arguments)))
        nodes = list(ast.walk(ast.parse(task["original"])))
        values = [node.value for node in nodes if isinstance(node, ast.Constant)]
        self.constants = [v for v in values if len(str(v)) < 20]
        self.constants += [float("nan")] * bool(HANDLES_GAPS.search(self.original.source))
        # An answer that raises on purpose is judged on its errors too.
        self.raises = any(isinstance(node, ast.Raise | ast.Assert) for node in nodes)
        self.expected: dict[tuple[str, int], Behaviour] = {}
        self.disputed: dict[tuple[str, int], bool] = {}
        self.random: dict[tuple[str, int, bytes], bool] = {}

    @cached_property
    def loaded(self) -> tuple[Behaviour, Behaviour]:
        original, model = (v.load(self.names, 0, LOAD_SECONDS) for v in (self.original, self.model))
        return original, model

    @cached_property
    def peers(self) -> list[Version]:
        peers = [Version(source, self.notebook) for source in self.right_answers]
        return [each for each in peers if "error" not in each.load(self.names, 0, LOAD_SECONDS)]

    def of(self, changed: Version, may_mirror: bool) -> Conclusion:
        (expected, model), got = self.loaded, changed.load(self.names, 0, LOAD_SECONDS)
        if "error" in expected:
            return False, ""
        if _differ(expected, got, model):
            if self._is_within_chance(got):
                return True, "Its value is one that the original gives too, by chance."
            return False, f"Its value differs{_results(expected, got)}."
        conclusion = True, "It gives the same value."
        for name in self.names:
            if callable(self.original.namespace[name]):
                if name not in self.seen:
                    return False, "The audit could not make up calls for it."
                conclusion = self._of_function(name, changed, may_mirror)
                if not conclusion[0]:
                    return conclusion
        return conclusion if changed.reached else (False, "No call reached the changed line.")

    @cached_property
    def values_by_chance(self) -> list[Any]:
        again = Version(self.original.source, self.notebook)
        return [again.load(self.names, seed, LOAD_SECONDS).get("result") for seed in range(1, 13)]

    def _is_within_chance(self, got: Behaviour) -> bool:
        """For a simulated number, which no check can hold to more than its own spread."""
        match got.get("result"):
            case float(value):
                usual = self.values_by_chance
                return bool(abs(value - np.mean(usual)) < 3 * np.std(usual) > 1e-12 * abs(value))
        return False

    def _of_function(self, name: str, changed: Version, may_mirror: bool) -> Conclusion:
        model = self.model.call(name, self.seen[name][0], 0, LOAD_SECONDS)
        draws = any(model.get(kind) for kind in KINDS)
        start, agreed, aside = time.process_time(), 0, ""
        edges = TAME_CALLS + len(list(on_the_edge(self.seen[name], self.constants)))
        for seed, call, expected in self._expected(name):
            got = changed.call(name, call, seed, 3 * CALL_SECONDS)
            if not _differ(expected, got, model):
                agreed += 1
            elif self._is_disputed(name, call, seed, expected, model):
                aside = aside or f" It differs on {_shown(name, call)}, but so do right answers."
            elif may_mirror and "result" in got and self._is_random(name, call, seed, expected):
                calls = (call for _, call, each in self._expected(name) if "result" in each)
                alike, text = vary_alike(
                    name, self.original, changed, [call, *itertools.islice(calls, 7)]
                )
                return alike, text or f"It differs on {_shown(name, call)}, under the same seed."
            else:
                return False, f"It differs on {_shown(name, call)}{_results(expected, got)}."
            spent = (time.process_time() - start) / SECONDS_FOR_A_CHANGE
            is_enough = spent > 1 or (draws and agreed >= MOST_PLOTS)
            has_evidence = agreed >= FEWEST_CALLS and seed >= edges and changed.reached
            if (is_enough and has_evidence) or spent > PATIENCE:
                break
        if agreed < FEWEST_CALLS:
            return False, TOO_FEW
        return True, f"It does the same on {agreed} made-up calls.{aside}"

    def _expected(self, name: str) -> Iterator[tuple[int, Invocation, Behaviour]]:
        """Calls that the original can answer, with their seeds."""
        calls = itertools.islice(variations(self.seen[name], self.constants), MOST_CALLS)
        for seed, call in enumerate(calls):
            if (name, seed) not in self.expected:
                self.expected[name, seed] = self.original.call(name, call, seed, CALL_SECONDS)
            expected = self.expected[name, seed]
            if "result" in expected or (self.raises and expected["error"] != "TooSlow"):
                yield seed, call, expected

    def _is_random(self, name: str, call: Invocation, seed: int, expected: Behaviour) -> bool:
        if (key := (name, seed, pickle.dumps(call))) not in self.random:
            again = (self.original.call(name, call, seed + n, CALL_SECONDS) for n in range(1, 20))
            self.random[key] = any(_differ(expected, each, {}) for each in again)
        return self.random[key]

    def _is_disputed(
        self, name: str, call: Invocation, seed: int, expected: Behaviour, model: Behaviour
    ) -> bool:
        """Where the instructor's right answers disagree, the question demands nothing."""
        if (name, seed) not in self.disputed:
            theirs = [peer.call(name, call, seed, CALL_SECONDS) for peer in self.peers]
            theirs = [each for each in theirs if each.get("error") != "TooSlow"]
            self.disputed[name, seed] = any(
                ("error" in each) != ("error" in expected) for each in theirs
            ) or (
                any(not same(each.get("result"), expected.get("result")) for each in theirs)
                and "scales" not in model
                and not any(self._draws_by_chance(name, peer) for peer in self.peers[:1])
                and _agree_on(name, self.seen[name][:3], self.original, self.peers)
            )
        return self.disputed[name, seed]

    def _draws_by_chance(self, name: str, version: Version) -> bool:
        call = self.seen[name][-1]
        return self._is_random(name, call, 0, version.call(name, call, 0, CALL_SECONDS))


def _agree_on(name: str, calls: list[Invocation], original: Version, peers: list[Version]) -> bool:
    """Right answers that give their results in other forms can't say where a question ends."""
    return all(
        same(*(each.call(name, call, 0, CALL_SECONDS).get("result") for each in (original, peer)))
        for call in calls
        for peer in peers
    )


def _differ(expected: Behaviour, got: Behaviour, model: Behaviour) -> bool:
    """A part that the model solution leaves empty, such as what it prints, is not asked for."""
    parts = {"result", "error", "arguments", *(part for part, value in model.items() if value)}
    # Lines beside the model's points are an extra. Lines in place of its points are the answer.
    if any(model.get(kind) and not expected.get(kind) for kind in KINDS):
        parts |= set(KINDS)
    return not all(same(expected.get(part), got.get(part)) for part in parts)


def _short(value: Any) -> str:
    if type(value).__name__ == "DataFrame":
        return f"a table of {len(value):,} rows"
    if type(value).__name__ == "Series":
        value = value.to_dict()
    text = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", " ".join(repr(value).split()))
    return text if len(text) <= 70 else f"{text[:67]}..."


def _shown(name: str, call: Invocation) -> str:
    parts = [*map(_short, call[0]), *(f"{key}={_short(value)}" for key, value in call[1].items())]
    return f"{name}({', '.join(parts)})"


def _results(expected: Behaviour, got: Behaviour) -> str:
    old, new = (each.get("error") or _short(each["result"]) for each in (expected, got))
    if old != new:
        return f": {new}, not {old}"
    parts = [part for part in expected if not same(expected[part], got.get(part))]
    return f", in its {' and '.join(parts[:2])}"
