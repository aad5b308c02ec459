"""Grade a submission of an adopted assignment: one notebook for Otter, maybe several for nbgrader."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from autograder.course.formats.adopted import (
    Adopted,
    NbgraderAssignment,
    OtterAssignment,
    SourceNotebook,
)
from autograder.disk import Files
from autograder.grading.adopted.by_hand import hand_marked
from autograder.grading.adopted.coded import Judged, judge
from autograder.grading.adopted.otter_round import OtterRound
from autograder.grading.adopted.shared_folder import SharingRound, SharingSetting, Written, as_file
from autograder.grading.doubts import doubt, in_doubt
from autograder.grading.execution import Execution, first_run
from autograder.grading.notes import cell_results, limits_met, notes
from autograder.grading.notes import find_notices as attention_for
from autograder.grading.result import CellResult, QuestionResult, Result
from autograder.grading.result import Notice as Attention
from autograder.grading.scoring import with_outputs
from autograder.notebooks.cells import Cell, Cells, Unreadable, read_notebook
from autograder.notebooks.script import Script, read_script
from autograder.sandbox.host.launcher import Sandbox
from autograder.submissions.adopted.matching import SURE, likeness, source_of
from autograder.submissions.adopted.restoring import restore

Beside = Mapping[str, bytes]


def grade_adopted(
    notebook: Cells, assignment: Adopted, sandbox: Sandbox, beside: Beside, *, pictures: bool
) -> Result:
    if isinstance(assignment, OtterAssignment):
        result = _grade_otter(notebook, assignment, sandbox, beside, pictures)
    else:
        assert isinstance(assignment, NbgraderAssignment)
        result = _grade_nbgrader(notebook, assignment, sandbox, beside, pictures)
    # Passing a test shows whose notebook it is better than any likeness.
    if not any(it.score for it in result.questions) and likeness(notebook, assignment) < SURE:
        found = doubt("weak_tie", "", "It has few of the assignment's names, and passes no test.")
        doubted = (
            it if it.outcome == "not_graded" else in_doubt(it, found) for it in result.questions
        )
        result = replace(result, questions=tuple(doubted), attention=())
    lenient = (
        Attention("lenient", f"`{it.name}`: {it.lenient}") for it in result.questions if it.lenient
    )
    return replace(result, attention=(*result.attention, *lenient))


def _grade_otter(
    notebook: Cells, assignment: OtterAssignment, sandbox: Sandbox, beside: Beside, pictures: bool
) -> Result:
    if any(cell.from_script for cell in notebook):
        # Otter runs a script as one cell, which it seeds once.
        notebook = (Cell("\n\n".join(cell.source for cell in notebook if cell.is_code), True),)
    cells = read_script(notebook, assignment).cells
    script = Script(tuple(it for it in cells if not notebook[it.index or 0].ignored))
    # Otter copies its files over the student's, but leaves a folder of theirs as it is.
    files = {n: p for n, p in assignment.master.files.items() if "/" not in n or n not in beside}
    plain, _ = first_run(script, assignment, sandbox, beside, pictures=pictures, files=files)
    judged = judge(notebook, plain, OtterRound, sandbox.folder)
    return _result(assignment, notebook, judged, list(judged.results.values()), sandbox)


def _grade_nbgrader(
    first: Cells, assignment: NbgraderAssignment, sandbox: Sandbox, beside: Beside, pictures: bool
) -> Result:
    handed_in = {source_of(first, assignment).name: first}
    for name in {each.name for each in assignment.notebooks} - handed_in.keys():
        with suppress(KeyError, Unreadable):
            handed_in[name] = read_notebook(f"{name}.ipynb", beside[f"{name}.ipynb"])
    parts, written = [], Written()
    if len(handed_in) > 1:
        beside = {f"{source_of(first, assignment).name}.ipynb": as_file(first), **beside}
    for each in assignment.notebooks:
        if (notebook := handed_in.pop(each.name, None)) is None:
            parts.append(_not_handed_in(each, damaged=f"{each.name}.ipynb" in beside))
            continue
        part, new = _grade_source(
            notebook, each, sandbox, beside, written, is_last=not handed_in, pictures=pictures
        )
        parts.append(part)
        written |= new
    whole = _joined(parts) if len(parts) > 1 else parts[0]
    return replace(whole, assignment=assignment.name, confinement=str(sandbox.confinement))


def _grade_source(
    notebook: Cells,
    source: SourceNotebook,
    sandbox: Sandbox,
    beside: Beside,
    written: Written,
    *,
    is_last: bool,
    pictures: bool,
) -> tuple[Result, Written]:
    """`written` is what earlier notebooks left in the folder. Also gives what this one adds."""
    restored = restore(notebook, source)
    tests = {at: it.question for at, it in enumerate(restored.origins) if it and it.role == "test"}
    cells = read_script(restored.cells, source).cells
    script = Script(tuple(replace(it, test=tests.get(it.index or 0, "")) for it in cells))
    by_hand = (hand_marked(each, restored) for each in source.master.questions if each.written)
    marked = [index for result in by_hand for index in result.answer_cells]

    def among(left: Files) -> Execution:
        files = {name: path for name, path in source.master.files.items() if name not in left}
        folder = {**beside, **left}
        run, _ = first_run(
            script, source, sandbox, folder, pictures=pictures, marked_cells=marked, files=files
        )
        return run

    plain = among(written.shown)
    start_exact = None if written.exact == written.shown else among(written.exact).setting.start
    setting = SharingSetting(**vars(plain.setting), is_last=is_last, start_exact=start_exact)
    judged = judge(restored.cells, Execution(setting, plain.plan), SharingRound, sandbox.folder)
    results = [
        hand_marked(each, restored) if each.written else judged.results[each.name]
        for each in source.master.questions
    ]
    result = _result(source, restored.cells, judged, results, sandbox)
    if numbers := [str(it.number) for it in cells if it.index in restored.put_back]:
        note = f"Tests and locked cells are as your instructor wrote them. Put back: cell {', '.join(numbers)}."
        result = replace(result, notes=(note, *result.notes))
    shown = next(each for each in judged.rounds if each.run is judged.shown)
    assert isinstance(shown, SharingRound)
    return result, shown.written


def _result(
    assignment: Adopted,
    notebook: Cells,
    judged: Judged,
    results: Sequence[QuestionResult],
    sandbox: Sandbox,
) -> Result:
    cells = cell_results(notebook, judged.shown, [at for it in results for at in it.answer_cells])
    return Result(
        assignment.name,
        tuple(with_outputs(it, cells) for it in results),
        str(sandbox.confinement),
        notes(judged.shown, ()),
        tuple(attention_for(results, judged.standings, judged.rounds)),
        cells,
        limits_met(judged.rounds),
    )


def _not_handed_in(source: SourceNotebook, *, damaged: bool) -> Result:
    text = f"`{source.name}.ipynb` {'is cut off or damaged' if damaged else 'was not handed in'}."
    results = (
        QuestionResult(it.name, it.points, None, "not_graded", text, written=it.written)
        if damaged
        else QuestionResult(it.name, it.points, 0, "not_attempted", text, written=it.written)
        for it in source.master.questions
    )
    return Result(source.name, tuple(results), "", attention=(Attention("lost_notebook", text),))


def _joined(parts: Sequence[Result]) -> Result:
    """One result, in which each notebook's cells follow a heading with its name."""
    cells: list[CellResult] = []
    questions: list[QuestionResult] = []
    for part in parts:
        if part.cells:
            cells.append(
                CellResult(0, f"# `{part.assignment}.ipynb`", unchanged=True, is_code=False)
            )
        questions += [
            replace(it, answer_cells=tuple(at + len(cells) for at in it.answer_cells))
            for it in part.questions
        ]
        cells += part.cells
    untouched = all(it.outcome == "not_attempted" for it in questions)
    attention = (
        it for part in parts for it in part.attention if untouched or it.kind != "untouched"
    )
    return Result(
        "",
        tuple(questions),
        "",
        tuple(_named_notes(parts)),
        tuple(dict.fromkeys(attention)),
        tuple(cells),
        tuple(dict.fromkeys(limit for part in parts for limit in part.limits_met)),
    )


def _named_notes(parts: Sequence[Result]) -> Iterator[str]:
    return (f"`{part.assignment}.ipynb`: {note}" for part in parts for note in part.notes)
