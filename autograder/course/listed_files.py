"""The files that a master lists for students, and those that it may not list."""

import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from autograder.course.master_cells import MasterCell, error_at
from autograder.disk import LITTER, paths_under

LIBRARY = Path(__file__).parents[2] / "smac"
STAFF_FILES = ("public.py", "hidden.py", "reference.py", "answers.py", "harmless.txt")
# In `assignments/`, the build's own files have these names.
TAKEN = re.compile(r"readme\.md|selfcheck(\.py|/.*)?|[^/]*\.ipynb", re.IGNORECASE)


def listed_files(cell: MasterCell, listed: list[str]) -> dict[str, Path]:
    """By the path that students open it by, each listed file and each file of a listed folder."""
    folder, files = cell.path.parent, dict[str, Path]()
    for entry in listed:
        path = PurePosixPath(entry.replace("\\", "/"))
        if PureWindowsPath(entry).anchor or ".." in path.parts:
            text = f"`{entry}` must be a path inside the assignment's folder, with no `..`."
            raise error_at(cell, text, "files")
        if (folder / path).is_dir():
            found = {p.relative_to(folder).as_posix(): p for p in paths_under(folder / path)}
            # The build hands the credit out by itself.
            found = {name: p for name, p in found.items() if p.name != "SOURCES.md"}
        else:
            places = [folder, LIBRARY] if path.parts[0] == "data" else [folder]
            found = {str(path): p / path for p in reversed(places) if (p / path).is_file()}
        if not found:
            raise error_at(cell, f"there is no file `{entry}` in {folder}.", "files")
        files |= found
    for name, source in files.items():
        if problem := _why_not(name, source, folder):
            raise error_at(cell, f"`{name}` can't go to students: {problem}.", "files")
    return files


def _why_not(name: str, source: Path, folder: Path) -> str:
    real, solutions = source.resolve(), folder.parent.resolve()
    masters = (f"{real.parent.name}.md".lower(), f"{real.parent.name}.ipynb".lower())
    if real.parent.parent == solutions and real.name.lower() in (*STAFF_FILES, *masters):
        return "it holds solutions or checks"
    if not LITTER.isdisjoint(PurePosixPath(name).parts):
        return "a program left it there, and it may hold solutions"
    # A link in `data` lets assignments share one large table.
    if not name.startswith("data/") and not real.is_relative_to(folder.resolve()):
        return "it is a link that leads out of the assignment's folder"
    if TAKEN.fullmatch(name):
        return "the build needs that name. Put it in a folder, such as `data`"
    return ""
