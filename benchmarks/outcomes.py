"""Record how every known answer and every mutant is graded, and compare two such records.

    uv run python -m benchmarks.outcomes answers before/ [ASSIGNMENT ...]
    uv run python -m benchmarks.outcomes mutants before/ [ASSIGNMENT ...]
    uv run python -m benchmarks.outcomes compare before/ after/

A change that is meant to alter no grade should leave the comparison empty.
"""

import json
import sys
from pathlib import Path

from autograder.authoring.answers import solved
from autograder.authoring.audit.run import audit
from autograder.course.assignments import Assignment, Course, load_module
from autograder.grading.engine import grade
from autograder.sandbox.host.launcher import Sandbox

Record = dict[str, dict[str, object]]


def grade_known_answers(assignment: Assignment, sandbox: Sandbox) -> Record:
    """Grade each known answer in the solved handout, cut off after the answer's check."""
    record: Record = {}
    for answer in load_module(assignment.folder, "answers").ANSWERS:
        notebook = solved(assignment, {answer.question: answer.source})
        end = [cell.source for cell in notebook].index(f'grader.check("{answer.question}")') + 1
        result = grade(notebook[:end], assignment, sandbox, only=[answer.question], pictures=False)
        (question,) = result.questions
        record[f"{answer.question} {answer.label}"] = {
            "score": question.score,
            "outcome": question.outcome,
            "hint": question.hint,
        }
    return record


def grade_mutants(assignment: Assignment) -> Record:
    """Audit an assignment, and give the outcome of each mutant by its line."""
    (report,) = audit([assignment])
    record: Record = {}
    for trial in (*report.trials, *report.harmless):
        if (change := trial.mutant).kind == "known":
            continue
        name = f"{trial.question} {trial.label}: {change.before} => {change.after} #{change.repeat}"
        record[name] = {"outcome": trial.outcome, "has_hint": trial.has_hint}
    return record


def print_differences(before: Path, after: Path) -> None:
    """Compare the records that both folders have."""
    for path in sorted(after.glob("*.json")):
        if not (before / path.name).exists():
            continue
        old, new = json.loads((before / path.name).read_text()), json.loads(path.read_text())
        changed = [name for name in old | new if old.get(name) != new.get(name)]
        print(f"{path.stem}: {len(changed)} of {len(old)} differ")
        for name in changed:
            print(f"  {name}\n    - {old.get(name)}\n    + {new.get(name)}")


def main(action: str, folder: str, *names: str) -> None:
    if action == "compare":
        print_differences(Path(folder), Path(names[0]))
        return
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Sandbox() as sandbox:
        for assignment in Course(Path.cwd()).select(list(names)):
            if action == "answers":
                record = grade_known_answers(assignment, sandbox)
            else:
                record = grade_mutants(assignment)
            path = Path(folder) / f"{action}-{assignment.name}.json"
            path.write_text(json.dumps(record, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
