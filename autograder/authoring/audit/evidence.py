"""Run the audit's own code inside a notebook: to see the checks' calls, and to compare answers."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.audit import guest
from autograder.authoring.audit.findings import MODEL, Tried
from autograder.authoring.audit.grading import Bench, graded, with_time_limit
from autograder.authoring.audit.subjects import Subject
from autograder.authoring.audit.typed_in import SeenCall
from autograder.sandbox.host.launcher import Sandbox

# A confined notebook can't read these modules, so their text goes with it.
LOADER = """
def _audit_module(modules):
    import sys, types
    for name, source in modules:
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, name, "exec"), vars(module))
    return module
"""
COMPARING = ("variations", "figures", "observing", "chance", "comparing")
# Few enough that their conclusions fit in a cell's output, and their time in a notebook's.
AT_ONCE = 20
COMPARING_SECONDS = 200
MOST_CHARACTERS = 100_000
NOT_COMPARED = "It may be harmless, but the audit's comparison with its original failed:"


@dataclass(frozen=True)
class SeenCalls:
    public: tuple[SeenCall, ...]
    every: tuple[SeenCall, ...]


def _guest_call(modules: Sequence[str], function: str, *arguments: object) -> str:
    """Code that calls a function of the last of these modules, with the notebook's variables."""
    folder = Path(guest.__file__).parent
    texts = [(f"{guest.__name__}.{m}", (folder / f"{m}.py").read_text("utf-8")) for m in modules]
    return f"{LOADER}\n_audit_module({texts!r}).{function}(globals(), *{arguments!r})"


def seen_calls(subject: Subject, unconfined: Sandbox) -> SeenCalls:
    """The calls of the model solution, whatever kind of check makes them. Nothing changed runs."""

    def seen(*, public_only: bool) -> tuple[SeenCall, ...]:
        with tempfile.NamedTemporaryFile("r") as file:
            recorder = _guest_call(["recording"], "record", list(subject.names), file.name)
            notebook = subject.notebook(f"{subject.right_answers[MODEL]}\n{recorder}", whole=True)
            only = [subject.question]
            graded(notebook, subject.assignment, unconfined, only, public_only=public_only)
            return tuple(dict.fromkeys(SeenCall(*json.loads(line)) for line in file))

    public = seen(public_only=True)
    return SeenCalls(public, (*public, *seen(public_only=False)))


def compared(holes: Sequence[Tried], bench: Bench, calls: SeenCalls) -> Iterator[Tried]:
    """Each again, as `same` if it does just what its original does. With no evidence, it stays."""
    subject = bench.subject
    everything = [*subject.right_answers.values(), *(each.change.source for each in holes)]
    above = subject.notebook("", whole=bench.whole, also_for=everything)
    timed = with_time_limit(subject.assignment, COMPARING_SECONDS)
    for start in range(0, len(holes), AT_ONCE):
        batch = list(holes[start : start + AT_ONCE])
        task = {
            "names": list(subject.names),
            "original": subject.right_answers[bench.label],
            "right_answers": list(subject.right_answers.values()),
            "calls": list(_smallest(calls.every)),
            "changes": [(h.change.source, h.change.line, h.change.kind) for h in batch],
        }
        cell = replace(above[-1], id="", source=_guest_call(COMPARING, "compare", task))
        result = graded((*above[:-1], cell), timed, bench.sandbox, [])
        printed = [each for each in result.cells[-1].outputs if each.kind == "stdout"]
        unanswered = set(range(len(batch)))
        for line in "".join(each.data["text/plain"] for each in printed).splitlines():
            with suppress(ValueError):  # the last line may have been cut short
                index, is_same, text = json.loads(line)
                fate = "same" if is_same else batch[index].fate
                batch[index] = replace(batch[index], fate=fate, detail=text or batch[index].detail)
                unanswered.discard(index)
        cause = " ".join(result.cells[-1].errors or result.notes) or "Its output was cut short."
        for index in unanswered:
            detail = f"{batch[index].detail} {NOT_COMPARED} {cause}"
            batch[index] = replace(batch[index], detail=detail)
        yield from batch


def _smallest(calls: Sequence[SeenCall]) -> Iterator[tuple[str, str]]:
    room = MOST_CHARACTERS
    for call in sorted({(c.name, c.arguments) for c in calls}, key=lambda c: (len(c[1]), c)):
        if (room := room - len(call[1])) > 0:
            yield call
