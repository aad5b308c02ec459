"""`smac bundle`: Otter Generate's zip, with our scripts, our wheel and one assignment in it."""

import base64
import hashlib
import json
import sys
import tempfile
import zipfile
from contextlib import chdir
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.course.assignments import Course, OwnAssignment
from autograder.course.cache import PACKAGE
from autograder.course.otter_tests import list_python
from autograder.course.support import find_imports, list_support_files, package_of, read_modules
from autograder.disk import Files, files_under, replacing_own, zipped
from autograder.errors import UserError
from autograder.gradescope import results
from autograder.gradescope.upload import (
    COURSE_FOLDER,
    SETTINGS,
    SETTINGS_FILE,
    BundleSettings,
    Container,
)
from autograder.grading.solution import read_solution
from autograder.sandbox.host.launcher import Sandbox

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
# Right answers import these, whether the master does or not.
FOR_STUDENTS = ("matplotlib", "numpy", "pandas", "scipy", "seaborn", "statsmodels")
ENGINE = ("ipython", "jupytext", "nbformat", "psutil", "pydantic", "pyyaml")
CONFINEMENT = ("py-landlock", "pyseccomp")
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_providers = cache(packages_distributions)
DISTRIBUTION = "smac-autograder"
WHEEL = b"Wheel-Version: 1.0\nGenerator: smac\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_bundles(
    course: Course, names: list[str] | None, out: Path, container: Container
) -> dict[Path, OwnAssignment]:
    """Write a zip for each of these assignments, or none if any can't be made."""
    if out.resolve().is_relative_to((course.root / "assignments").resolve()):
        raise UserError(
            "The zips hold the answers, and students get assignments/. Choose another --out."
        )
    chosen = {out / f"{assignment.name}.zip": assignment for assignment in course.select(names)}
    own = {path: _collect_assignment(assignment, container) for path, assignment in chosen.items()}
    shared = _make_otter_files() | _make_runner_files() | _collect_handouts(course)
    with replacing_own(own) as drafts:
        for path, files in own.items():
            drafts[path].write_bytes(zipped(shared | files))
    return chosen


def _make_otter_files() -> Files:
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


def _make_runner_files() -> Files:
    name, wheel = build_wheel()
    scripts = {
        script: (SCRIPTS / script).read_text().encode() for script in ("setup.sh", "run_autograder")
    }
    python = f"{sys.version_info.major}.{sys.version_info.minor}\n"
    return scripts | {name: wheel, "python-version": python.encode()}


def _collect_handouts(course: Course) -> Files:
    """Collect every handout, so that another week's notebook is recognised and not given zeros."""
    paths = [assignment.handout_path for assignment in course.own.values()]
    return {f"{COURSE_FOLDER}/assignments/{p.name}": p.read_bytes() for p in paths if p.is_file()}


def _collect_assignment(assignment: OwnAssignment, container: Container) -> Files:
    questions = assignment.master.questions
    _ = assignment.handout
    for question in questions:
        if question.points and not question.written and not assignment.is_scored(question):
            raise UserError(f"{question.where}: no check of `{question.name}` carries points.")
    _refuse_unfair_questions(assignment)
    folder = f"{COURSE_FOLDER}/solutions/{assignment.name}"
    # A listed file may lie behind a link, or have a name that is skipped. `smac`'s are in the wheel.
    listed = {
        f"{folder}/{name}": path.read_bytes()
        for name, path in (assignment.master.files | assignment.master.grading_files).items()
        if path.is_relative_to(assignment.folder)
    }
    own = files_under(assignment.folder, folder, skip=["answers.py"]) | listed
    return own | {
        SETTINGS_FILE: SETTINGS.dump_json(BundleSettings(assignment.name, container), indent=1),
        "requirements.txt": pin_requirements(assignment).encode(),
        "not_graded.json": results.write_not_graded(questions, results.UNFINISHED),
    }


def _refuse_unfair_questions(assignment: OwnAssignment) -> None:
    """A solution that makes no fair check would leave every submission not graded."""
    if not any(map(assignment.is_compared, assignment.master.questions)):
        return
    # Only the instructor's own code runs.
    with Sandbox(unconfined=True) as sandbox:
        for solved in read_solution(assignment, sandbox).values():
            if solved.problems:
                raise UserError(f"{assignment.name} can't be bundled. {solved.problems[0]}")


def pin_requirements(assignment: OwnAssignment) -> str:
    """List all that grading needs, at the versions installed here.

    What only Linux needs has no version on a Mac, and is left for the installer to choose.
    """
    pins: dict[str, str] = {}
    seen: set[Requirement] = set()
    # Reading a master's test cells takes Otter's own rules for points.
    for_tests = ("otter-grader",) if assignment.master.tests else ()
    names = (*FOR_STUDENTS, *ENGINE, *CONFINEMENT, *for_tests, *_find_distributions(assignment))
    pending = [Requirement(name) for name in names]
    while pending:
        wanted = pending.pop()
        name = canonicalize_name(wanted.name)
        if wanted in seen or name == DISTRIBUTION:
            continue
        seen.add(wanted)
        try:
            installed = distribution(name)
        except PackageNotFoundError:
            pins[name] = f"{name}{wanted.specifier}"
            continue
        pins[name] = f"{name}=={installed.version}"
        places = [LINUX | {"extra": extra} for extra in ("", *wanted.extras)]
        for dependency in map(Requirement, installed.requires or ()):
            if dependency.marker is None or any(map(dependency.marker.evaluate, places)):
                pending.append(dependency)
    return "".join(f"{pins[name]}\n" for name in sorted(pins))


def _find_distributions(assignment: OwnAssignment) -> list[str]:
    """Find the installed distributions that the master, its checks and its modules import."""
    master = assignment.master
    sources = [cell.source for cell in master.cells if cell.kind == "code"]
    sources += [code.source for own in master.test_code.values() for code in own]
    sources += [source for test in master.tests.values() for source in list_python(test)]
    sources += read_modules(list_support_files(assignment.folder) | master.files)
    # On a package index, these two names are strangers' packages.
    packages = set(map(package_of, find_imports(sources))) - {"smac", "autograder"}
    return [name for package in packages for name in _providers().get(package, ())]


def build_wheel() -> tuple[str, bytes]:
    """Give the wheel's name and bytes. The packaged course is left out: a zip brings its own."""
    installed = distribution(DISTRIBUTION)
    stem = f"{DISTRIBUTION.replace('-', '_')}-{installed.version}"
    files = files_under(PACKAGE, "autograder", skip=["packaged_course"])
    files |= files_under(PACKAGE.parent / "smac", "smac")
    files[f"{stem}.dist-info/WHEEL"] = WHEEL
    for name in ("METADATA", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    lines = [
        f"{name},sha256={_digest_for_record(data)},{len(data)}\n" for name, data in files.items()
    ]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest_for_record(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
