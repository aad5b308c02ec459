"""The libraries that grading one assignment needs, at the versions that are installed here."""

import re
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution, packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.course.assignments import Assignment
from autograder.disk import paths_under
from autograder.gradescope.wheel import DISTRIBUTION

# Right answers import these, whether the master does or not.
FOR_STUDENTS = ("matplotlib", "numpy", "pandas", "scipy", "seaborn", "statsmodels")
ENGINE = ("ipython", "jupytext", "nbformat", "psutil", "pydantic", "pyyaml")
CONFINEMENT = ("py-landlock", "pyseccomp")
LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
IMPORT = re.compile(r"^\s*(?:from\s+(\w+)[\w.]*\s+import|import\s+(.+))", re.MULTILINE)

_providers = cache(packages_distributions)


def pinned_requirements(assignment: Assignment) -> str:
    """What only Linux needs has no version on a Mac, and is left for the installer to choose."""
    pins: dict[str, str] = {}
    seen: set[Requirement] = set()
    # Reading a master's test cells takes Otter's own rules for points.
    for_tests = ("otter-grader",) if assignment.master.tests else ()
    names = (*FOR_STUDENTS, *ENGINE, *CONFINEMENT, *for_tests, *_imported_by(assignment))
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
        for each in map(Requirement, installed.requires or ()):
            if each.marker is None or any(map(each.marker.evaluate, places)):
                pending.append(each)
    return "".join(f"{pins[name]}\n" for name in sorted(pins))


def _imported_by(assignment: Assignment) -> list[str]:
    """The installed distributions behind the imports of the master, its checks and its modules."""
    sources = [cell.source for cell in assignment.master.cells if cell.kind == "code"]
    tests = assignment.master.tests.values()
    sources += [case.code.source.replace(">>> ", "") for test in tests for case in test.cases]
    paths = {*paths_under(assignment.folder), *assignment.master.files.values()}
    sources += [p.read_text("utf-8-sig", errors="replace") for p in paths if p.suffix == ".py"]
    modules = {
        module
        for single, several in IMPORT.findall("\n".join(sources))
        for module in re.findall(r"(?:^|,)\s*(\w+)", single or several)
    }
    # On a package index, these two names are strangers' packages.
    modules -= {"smac", "autograder"}
    return [name for module in modules for name in _providers().get(module, ())]
