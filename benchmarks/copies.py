"""Measure how often "Likely copies" is wrong: `uv run python -m benchmarks.copies FOLDER`.

Made-up students fill in a handout and run it in IPython. Their notebooks are kept in the folder, and
classes are drawn from them. docs/copies.md gives the method and the figures.
"""

# ruff: noqa: E501
import json
import os
import random
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from autograder.authoring.answers import find_solutions, load_known_answers
from autograder.classroom.copies import Traits, describe_cells, find_copies
from autograder.course.assignments import OwnAssignment, packaged_course
from autograder.notebooks.cells import Cell, Cells, answer_cell_id, cells_of
from benchmarks.made_up_class import HANGS, MIX

# Each handout, and whether its generator is given a seed.
HANDOUTS = [("proportion_heads", False), ("proportion_heads", True), ("gauss_sums", False)]
CLASS_SIZE = 30
# The sentences are model-written.
LECTURE = "The law of large numbers says that the average of many independent draws comes as close as we like to the expected value, with a probability that tends to one."
SHORT = [
    "Because of the law of large numbers.",
    "The standard deviation of the share is proportional to one over the square root of n.",
    "It converges to 0.5.",
    "I don't know.",
]
# A choice in braces is the likelier the earlier it stands.
IDEAS = [
    "{As|When|If|Once|The more} {the number of flips|n|the sample size|the amount of tosses|our count of trials} {grows|increases|gets larger|goes up|becomes big}, {the share|the proportion|the fraction|the ratio|the percentage} of heads {gets closer to|approaches|converges to|settles near|tends towards} {0.5|one half|50%|the true probability|a half}.",
    "{This is|That happens|It is|This works|We see this} because {each flip|every toss|a single flip|one result|any one coin} {has|carries|gets|holds} {less|a smaller|very little|much less|hardly any} {weight|effect|influence|impact|say} {on the average|in the total|overall|on the mean|in the end}.",
    "{The count|The number of heads|The total|The raw count|The difference} {can still|will|may|tends to|is able to} {be far from|stray from|drift away from|move further from|wander off} {half|n/2|the middle|what we expect|the expected value} {since|because|as|given that} {its spread|the standard deviation|the error|the gap|its variation} {grows like|is about|scales with|increases with|follows} {the square root of n|sqrt(n)|root n|the root of the flips}.",
    "{In|From|Looking at|On|According to} {the plot|my simulation|the graph|the figure above|our results}, {the line|the curve|the share|it|the blue line} {jumps around|is noisy|moves a lot|goes up and down|varies wildly} {at first|at the start|in the beginning|early on|for small n} {and then|but later|but then|and eventually|until it} {flattens out|levels off|becomes stable|calms down|stays flat}.",
    "{For example|For instance|Say|To illustrate|As an example}, {with|after|in|out of|for} {10|100|20|50|4} {flips|tosses|trials|throws} {I got|we could get|you might see|there were|it gave} {7|60|6|55|3|12} heads, {but|while|whereas|and|yet} {with|after|at|for} {1000|10000|a million|5000|500} {it was|the share was|I had|we get|it came to} {about|only|close to|nearly|roughly} {0.51|0.5|0.498|0.503|half}.",
    "{The coin|A coin|It|The process|Chance} {has no memory|does not remember|is independent|does not correct itself|never makes up for it}, {so|and|which means|therefore|meaning} {early luck|a streak|an early run|extra heads|the imbalance} {is just|gets|is simply|will be|ends up} {diluted|averaged out|swamped|outweighed|washed out} {by later flips|over time|in the long run|by the rest|as we go on}.",
    "{So|Therefore|Overall|In conclusion|Thus} {dividing by n|taking the average|the division|using a proportion|the denominator} {makes|causes|leaves|keeps} {the error|the difference|the noise|the gap|the randomness} {smaller|shrink|go to zero|tiny|less important} {in the long run|over time|for large n|eventually|each time}.",
]
COMMENT = "# {compute|get|return|work out|find} {the answer|the result|the value|it|the total}"
TRIED = "{print|display}({10|100|2|1000} {*|**|/|+} {2|3|10})"


def choose_early(rng: random.Random, options: list[str]) -> str:
    return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def fill_in(rng: random.Random, pattern: str) -> str:
    return re.sub(r"\{(.*?)\}", lambda match: choose_early(rng, match[1].split("|")), pattern)


def write_prose(rng: random.Random) -> str:
    if rng.random() < 0.3:
        return choose_early(rng, SHORT)
    ideas = [fill_in(rng, idea) for idea in rng.sample(IDEAS, rng.randint(1, 3))]
    return " ".join([LECTURE, *ideas] if rng.random() < 0.1 else ideas)


def write_notebook(rng: random.Random, assignment: OwnAssignment, seeded: bool) -> list[Cell]:
    """Fill in a handout as an honest student might, with their own habits and common slips."""
    known, questions = load_known_answers(assignment.folder), assignment.master.questions
    sources = find_solutions(assignment)
    is_terse, comments, says_numpy, seeds, gives_up = (
        rng.random() < share for share in (0.3, 0.3, 0.07, 0.15, 0.1)
    )
    written = {}
    for question in questions[: rng.randrange(len(questions)) if gives_up else None]:
        (kind,) = rng.choices(list(MIX), list(MIX.values()))
        options = [
            answer.source
            for answer in known
            if (answer.question, answer.is_right) == (question.name, kind == "right")
            and answer.label != HANGS
        ]
        cell_id = answer_cell_id(question.name)
        code = rng.choice(options) if options and kind != "model" else sources[cell_id]
        code = re.sub(r" ([-+*/=]+) ", r"\1", code) if is_terse else code
        code = code.replace("np.", "numpy.") if says_numpy else code
        code = f"{fill_in(rng, COMMENT)}\n{code}" if comments and rng.random() < 0.5 else code
        written[cell_id] = write_prose(rng) if question.is_prose else code
    seed = "2024" if seeded else choose_early(rng, ["42", "0", "1"]) if seeds else ""
    cells = [
        replace(cell, source=written.get(cell.id, cell.source.replace("_rng()", f"_rng({seed})")))
        for cell in assignment.handout
    ]
    for _ in range(rng.choice([0, 0, 1, 2])):
        added = Cell(fill_in(rng, TRIED), True, f"{rng.getrandbits(32):08x}")
        cells.insert(rng.randrange(4, len(cells)), added)
    return cells


def run_notebook(rng: random.Random, cells: list[Cell]) -> dict[str, Any]:
    """Run and save the cells. Half of the students run some twice, and never restart."""
    import matplotlib.pyplot as plt

    shell = InteractiveShell.instance()
    shell.user_ns.clear()
    shell.init_user_ns()
    shell.set_custom_exc((Exception,), lambda *args, **options: None)
    count, repeats = 0, rng.choice([[1], [1, 1, 1, 2, 3]])
    saved: list[dict[str, Any]] = []
    for cell in cells:
        kind = "code" if cell.is_code else "markdown"
        saved.append({"cell_type": kind, "id": cell.id, "source": cell.source})
        for _ in range(rng.choice(repeats) if cell.is_code else 0):
            count += 1
            # The checks would take most of the time.
            with capture_output() as shown:
                shell.run_cell("" if "grader" in cell.source else cell.source)
            outputs: list[object] = [{"text": shown.stdout}] if shown.stdout else []
            outputs += [{"data": output.data} for output in shown.outputs]
            saved[-1] |= {"execution_count": count, "outputs": outputs}
    plt.close("all")
    return {"cells": saved}


def read_pool(folder: Path, assignment: OwnAssignment, seeded: bool, size: int) -> list[Cells]:
    """Give the notebooks of `size` students, and run those that the folder lacks."""
    pool = []
    for number in range(size):
        path = folder / f"{assignment.name}-{'seeded' if seeded else 'plain'}-{number}.json"
        if not path.exists():
            rng = random.Random(f"student {path.name}")
            path.write_text(json.dumps(run_notebook(rng, write_notebook(rng, assignment, seeded))))
        pool.append(cells_of(json.loads(path.read_text())))
    return pool


def describe(cells: Cells, assignment: OwnAssignment) -> Traits:
    changed = {cell.id: cell.source for cell in cells}
    for cell in assignment.handout:
        if changed[cell.id] == cell.source:
            del changed[cell.id]
    names = (question.name for question in assignment.master.questions)
    answers = {
        name: changed[answer_cell_id(name)] for name in names if answer_cell_id(name) in changed
    }
    return describe_cells(answers, cells)


COPIES: dict[str, Callable[[Cells], Cells]] = {
    "the whole file": lambda cells: cells,
    "with a name added": lambda cells: (Cell("By a made-up student", False, "5d0c77e1"), *cells),
    "with its outputs cleared": lambda cells: tuple(
        replace(cell, saved_text="", run_order=0) for cell in cells
    ),
}


def measure(assignment: OwnAssignment, pool: list[Cells], classes: int) -> None:
    questions, rng = assignment.master.questions, random.Random(0)
    works = [(str(number), describe(cells, assignment)) for number, cells in enumerate(pool)]
    false = [find_copies(dict(rng.sample(works, CLASS_SIZE)), questions) for _ in range(classes)]
    kinds = {match.kind for pairs in false for pair in pairs for match in pair.matches}
    print(f"  honest classes with a pair: {sum(map(bool, false))} of {classes}", sorted(kinds))
    # Nobody copies a notebook that is mostly blank.
    worked = [work for work in works if 2 * len(work[1].answers) >= len(questions)]
    for label, disguise in COPIES.items():
        found = 0
        for source in worked:
            others = rng.sample([work for work in works if work is not source], CLASS_SIZE - 2)
            copy = describe(disguise(pool[int(source[0])]), assignment)
            pairs = find_copies(dict([*others, source], copy=copy), questions)
            found += any(pair.students == (source[0], "copy") for pair in pairs)
        print(f"  copies found, {label}: {found} of {len(worked)}")


def main(folder: Path, students: int = 120, classes: int = 200) -> None:
    os.environ["MPLBACKEND"] = "agg"
    folder.mkdir(exist_ok=True)
    for name, seeded in HANDOUTS:
        started, assignment = time.process_time(), packaged_course().own[name]
        print(f"{name}{', with a seed in the handout' if seeded else ''}")
        measure(assignment, read_pool(folder, assignment, seeded, students), classes)
        print(f"  {time.process_time() - started:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    typer.run(main)
