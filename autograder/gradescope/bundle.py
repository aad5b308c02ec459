"""`smac bundle`: Otter Generate's zip, with our scripts, our wheel and one assignment in it."""

import json
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from autograder.course.assignments import Assignment, Course
from autograder.disk import Files, files_under, replacing_own, zipped
from autograder.errors import UserError
from autograder.gradescope import results
from autograder.gradescope.contents import (
    COURSE_FOLDER,
    SETTINGS,
    SETTINGS_FILE,
    BundleSettings,
    Container,
)
from autograder.gradescope.requirements import pinned_requirements
from autograder.gradescope.wheel import own_wheel

SCRIPTS = Path(__file__).with_name("scripts")
# Otter stops before any plugin unless it sees a notebook or a script. This one lets it go on to a
# notebook that was renamed, or that lies in a folder.
STAND_IN = "smac_stand_in.py"
STAND_IN_TEXT = "# Otter needs this file to be here. The SMaC plugin does the grading.\n"
OTTER_CONFIG = {
    "plugins": [{"autograder.otter_plugin.SmacPlugin": {"stand_in": STAND_IN}}],
    "show_hidden": True,
    "force_public_test_summary": False,
}
# Otter's own set-up, which would install Miniforge and Chromium.
OTTER_SET_UP = ("setup.sh", "run_autograder", "run_otter.py", "environment.yml")


def write_bundles(
    course: Course, names: list[str] | None, out: Path, container: Container
) -> dict[Path, Assignment]:
    """Nothing is written unless every zip could be made."""
    if out.resolve().is_relative_to((course.root / "assignments").resolve()):
        raise UserError(
            "The zips hold the answers, and students get assignments/. Choose another --out."
        )
    chosen = {out / f"{each.name}.zip": each for each in course.select(names)}
    own = {path: _assignment_files(each, container) for path, each in chosen.items()}
    shared = _otter_files() | _runner_files() | _handouts(course)
    with replacing_own(own) as drafts:
        for path, files in own.items():
            drafts[path].write_bytes(zipped(shared | files))
    return chosen


def _otter_files() -> Files:
    import otter.generate

    with tempfile.TemporaryDirectory() as stage, chdir(stage):
        Path("tests").mkdir()
        for folder in (".", "tests"):
            Path(folder, STAND_IN).write_text(STAND_IN_TEXT)
        Path("otter_config.json").write_text(json.dumps(OTTER_CONFIG))
        otter.generate.main(output_path="otter.zip", files=[STAND_IN])
        with zipfile.ZipFile("otter.zip") as archive:
            kept = [name for name in archive.namelist() if name not in OTTER_SET_UP]
            return {name: archive.read(name) for name in kept}


def _runner_files() -> Files:
    name, wheel = own_wheel()
    scripts = {
        each: (SCRIPTS / each).read_text().encode() for each in ("setup.sh", "run_autograder")
    }
    python = f"{sys.version_info.major}.{sys.version_info.minor}\n"
    return scripts | {name: wheel, "python-version": python.encode()}


def _handouts(course: Course) -> Files:
    """All of them, so that another week's notebook is recognised and not given zeros."""
    paths = [each.handout_path for each in course.assignments.values()]
    return {f"{COURSE_FOLDER}/assignments/{p.name}": p.read_bytes() for p in paths if p.is_file()}


def _assignment_files(assignment: Assignment, container: Container) -> Files:
    questions = assignment.master.questions
    _ = assignment.handout
    scored = {check.question for check in assignment.checks if check.share}
    for question in questions:
        if question.points and not question.written and question.name not in scored:
            raise UserError(f"{question.where}: no check of `{question.name}` carries points.")
    folder = f"{COURSE_FOLDER}/solutions/{assignment.name}"
    visible = results.upload_not_graded(results.UNFINISHED)
    # A listed file may lie behind a link, or have a name that is skipped. `smac`'s are in the wheel.
    listed = {
        f"{folder}/{name}": path.read_bytes()
        for name, path in (assignment.master.files | assignment.master.grading_files).items()
        if path.is_relative_to(assignment.folder)
    }
    own = files_under(assignment.folder, folder, skip=["answers.py"]) | listed
    return own | {
        SETTINGS_FILE: SETTINGS.dump_json(BundleSettings(assignment.name, container), indent=1),
        "requirements.txt": pinned_requirements(assignment).encode(),
        "not_graded.json": results.results_json(
            visible, results.unscored_tests(questions, results.UNFINISHED)
        ),
    }
