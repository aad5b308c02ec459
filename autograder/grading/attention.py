"""What in one notebook's result a TA should look at."""

from collections.abc import Iterator, Mapping, Sequence

from autograder.grading.judging import Round
from autograder.grading.result import Attention, QuestionResult
from autograder.grading.standing import Standing
from autograder.kit.protocol import Limit

NEVER_INSTALLED = {"google"}


def attention_for(
    results: Sequence[QuestionResult], standings: Mapping[str, Standing], rounds: Sequence[Round]
) -> Iterator[Attention]:
    if results and all(result.outcome == "not_attempted" for result in results):
        yield Attention("untouched", "The handout is untouched: no question is attempted.")
    for result in results:
        if (
            result.written
            and result.score is None
            and not (result.answer or result.answer_cells or result.doubt)
        ):
            text = f"`{result.name}`: look for it in the notebook."
            yield Attention("answer_not_found", text, (result.name,))
    needs = {
        each.name: each.doubt.subject
        for each in results
        if each.doubt and each.doubt.cause == "missing_package"
    }
    for package in sorted(set(needs.values()) - NEVER_INSTALLED):
        held_up = tuple(name for name in needs if needs[name] == package)
        yield Attention("package", f"To allow `{package}`, install it and grade again.", held_up)
    for question, fault in {q: f for each in rounds for q, f in each.faults.items()}.items():
        yield Attention("fault", f"A check of `{question}` broke: {fault}")
    for question, each in standings.items():
        verdict = each.verdict
        if verdict.cause == "limit" and verdict.failure:
            yield Attention("limit", verdict.failure.problem)
        if verdict.passed and verdict.few_draws:
            yield Attention("few_draws", f"`{question}` passed, but {verdict.few_draws[-1]}")
    for place, stop in list(rounds[-1].run.dropped.items())[:3]:
        yield Attention("limit", f"{place.where.capitalize()} {stop.what}, and was left out.")


def limits_met(rounds: Sequence[Round]) -> tuple[Limit, ...]:
    met = [limit for each in rounds for limit in each.limits_met]
    stops = [stop.limit for each in rounds for stop in each.run.dropped.values()]
    return tuple(dict.fromkeys(filter(None, [*met, *stops])))
