"""Find the notebook to grade among the files that one student uploaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.disk import Files
from autograder.gradescope.contents import Contents
from autograder.notebooks.cells import SAVE_AGAIN, Cells, Unreadable
from autograder.submissions.files import File, files_in
from autograder.submissions.findings import Finding, choose, failures, files_beside, load, survey
from autograder.submissions.recognise import assignments_in

MAX_FILES_NAMED = 10


@dataclass(frozen=True)
class Upload:
    notebook: Cells
    # The modules and data that were handed in with it.
    beside: Files
    # Which file counts, and which were passed over.
    notes: tuple[str, ...]


def read_upload(folder: Path, contents: Contents) -> Upload:
    """Raises Unreadable, with advice for the student, if no file is this assignment's notebook."""
    files = files_in(folder)
    findings = [_unless_misplaced(each, files, contents) for each in survey(files, contents.course)]
    problems = [f"`{each.name}`: {each.reason}" for each in failures(findings)][:MAX_FILES_NAMED]
    chosen = choose(findings).get(contents.assignment.name)
    if chosen is None:
        raise Unreadable("\n".join(problems) or f"The upload holds no file. {SAVE_AGAIN}")
    copies = [
        f"`{each.name}` was passed over: of several copies, the fullest counts."
        for each in findings
        if each.kind == "notebook" and each is not chosen
    ]
    notes = (f"The notebook that counts is `{chosen.name}`.", *copies[:MAX_FILES_NAMED], *problems)
    return Upload(load(files, chosen), files_beside(files, chosen), notes)


def _unless_misplaced(finding: Finding, files: Sequence[File], contents: Contents) -> Finding:
    """Handouts share cells, so another week's notebook can pass for this one until compared."""
    if finding.kind not in ("notebook", "foreign"):
        return finding
    name = contents.assignment.name
    if finding.kind == "notebook":
        held = assignments_in(load(files, finding), contents.handouts)
        if name in (each.name for each in held):
            return finding
    reason = f"This is not this assignment's notebook. Hand in your copy of `{name}.ipynb`."
    return replace(finding, kind="foreign", reason=reason)
