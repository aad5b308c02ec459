"""What an Otter or nbgrader assignment needs around it: its files, limits and libraries."""

import ast
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from pydantic import ConfigDict, Field

from autograder.course.assignments import AdoptedAssignment, list_files
from autograder.course.cache import digest, digest_files, software_fingerprint
from autograder.course.master_cells import MasterCell, error_at
from autograder.course.master_settings import LimitSettings, read_settings
from autograder.errors import UserError
from autograder.notebooks.cells import Cells
from autograder.notebooks.code import Identifiers, parse_cell
from autograder.sandbox.wire.limits import MEGABYTE, Limits

LIMITS_FILE = "smac-limits.yaml"
LIMITS_FILE_NAME = re.compile(r"smac-limits\.ya?ml", re.IGNORECASE)
# Looser than for our own assignments, since these were written with no such limits in mind.
LIMITS = Limits(
    call_seconds=30, question_seconds=300, notebook_seconds=600, memory_mb=4096, disk_mb=1000
)
PYTHON_FILE = re.compile(r"(?<![\w/])[\w/]+\.py\b")
LONGEST_SAMPLED_CELL = 20_000
# Grading stands in for these, or rescues a notebook that imports them.
NEVER_MISSING = frozenset({"otter", "selfcheck", "google"})
# What a package is called in a list of requirements, where that is not what it is imported as.
LISTED_AS = {
    "sklearn": "scikit_learn",
    "skimage": "scikit_image",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv_python",
    "yaml": "pyyaml",
    # The original can't be imported from Python 3.12 on.
    "nose": "pynose",
}


class LimitsFile(LimitSettings):  # type: ignore[misc]
    # A number may stand in quotes.
    model_config = ConfigDict(strict=False)

    readable_folders: list[str] = Field([], description="takes a list, such as `[/srv/data]`")


def read_limits(folder: Path, files: Mapping[str, Path], defaults: Limits = LIMITS) -> Limits:
    """Read the folder's limits file. By default the assignment's own `files` count against none."""
    count, size = len(files), sum(path.stat().st_size for path in files.values()) // MEGABYTE
    limits = replace(
        defaults,
        zip_files=defaults.zip_files + count,
        zip_mb=defaults.zip_mb + size,
        disk_files=defaults.disk_files + count,
        disk_mb=defaults.disk_mb + size,
    )
    paths = sorted(path for path in folder.iterdir() if LIMITS_FILE_NAME.fullmatch(path.name))
    if not paths:
        return limits
    if len(paths) > 1:
        raise UserError(f"{folder} has both {paths[0].name} and {paths[1].name}. Keep one.")
    cell = MasterCell("raw", paths[0].read_text("utf-8-sig", errors="replace"), paths[0], 1)
    given = read_settings(cell, LimitsFile).model_dump(exclude_unset=True)
    readable = [(folder / name).resolve() for name in given.pop("readable_folders", [])]
    for path in readable:
        if not path.is_dir():
            raise error_at(cell, f"there is no folder {path}.", "readable_folders")
    return replace(limits, readable_folders=tuple(map(str, readable)), **given)


def list_support_files(folder: Path) -> dict[str, Path]:
    """List a folder's files by their paths from it, less the limits file."""
    files = {path.relative_to(folder).as_posix(): path for path in list_files(folder)}
    return {name: path for name, path in files.items() if not LIMITS_FILE_NAME.fullmatch(name)}


def digest_sources(files: Mapping[str, Path], settings: object, limits: Limits) -> str:
    """Make an assignment's `source_digest`. Shared data may be vast, so it goes by size and time."""
    shared = [path for folder in limits.readable_folders for path in list_files(Path(folder))]
    stamps = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in shared]
    return digest([digest_files(files), ascii((settings, limits, stamps)), software_fingerprint()])


def libraries_to_load(
    assignment: AdoptedAssignment, sample: Sequence[tuple[Cells, Sequence[str]]]
) -> set[str]:
    """List the modules that a class will import, and refuse if one that it needs is missing.

    `sample` has some students' notebooks, each with the names of the files beside it.
    """
    notebooks = [
        [cell.source for cell in cells if cell.is_code and len(cell.source) < LONGEST_SAMPLED_CELL]
        for cells, _ in sample
    ]
    files = assignment.master.files
    local = _name_modules([*files, *(name for _, names in sample for name in names)])
    written = find_written_modules(source for code in notebooks for source in code)
    counts = Counter(module for code in notebooks for module in find_imports(code, always=True))
    usual = {module: count for module, count in counts.items() if count > len(sample) / 2}
    required = _add_helpers_imports(assignment.find_required(usual), files)
    packages = set(map(package_of, required)) - local - written - NEVER_MISSING
    if missing := sorted(package for package in packages if not is_installed(package)):
        names = ", ".join(f"`{package}`" for package in missing)
        to_install = " ".join(listed_as(package).replace("_", "-") for package in missing)
        raise UserError(
            f"{assignment.name} imports {names}, which is neither installed here nor among its "
            "files, so nothing was graded. Install it beside smac, as with "
            f"`uv pip install --python {sys.executable} {to_install}`, and grade again."
        )
    return {module for module in (*assignment.imports, *usual) if package_of(module) not in local}


def _add_helpers_imports(modules: Iterable[str], files: Mapping[str, Path]) -> set[str]:
    """Add all that the support files among these modules can't be imported without."""
    found, new = set[str](), set(modules)
    while new:
        found |= new
        paths = {name.replace(".", "/") + end for name in new for end in (".py", "/__init__.py")}
        helpers = {path: files[path] for path in paths & files.keys()}
        new = set(find_imports(read_modules(helpers), always=True)) - found
    return found


def read_modules(files: Mapping[str, Path]) -> Iterator[str]:
    modules = (path for name, path in files.items() if name.endswith(".py"))
    return (path.read_text("utf-8-sig", errors="replace") for path in modules)


def find_imports(sources: Iterable[str], *, always: bool = False) -> Identifiers:
    """Find modules from outside Python itself. `always` skips those under `try`, `if` or `def`."""
    trees = (parse_cell(source)[1] for source in sources if "import" in source)
    modules = []
    for node in (node for tree in trees for node in (tree.body if always else ast.walk(tree))):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            # Each name may be a module too, as in `from scipy import stats`.
            names = [alias.name for alias in node.names if alias.name != "*"]
            modules += [node.module, *(f"{node.module}.{name}" for name in names)]
    return frozenset(name for name in modules if package_of(name) not in sys.stdlib_module_names)


def find_written_modules(texts: Iterable[str]) -> Identifiers:
    """Find modules whose file is named, as by `%%writefile shapes.py`. They are no libraries."""
    return _name_modules(path for text in texts for path in PYTHON_FILE.findall(text))


def _name_modules(paths: Iterable[str]) -> Identifiers:
    """Give the names by which these files or their folders could be imported."""
    parts = (part for path in paths for part in PurePosixPath(path).parts)
    return frozenset(part.removesuffix(".py") for part in parts)


def package_of(module: str) -> str:
    return module.partition(".")[0]


def listed_as(module: str) -> str:
    return LISTED_AS.get(package_of(module), package_of(module).lower())


def is_installed(module: str) -> bool:
    return package_of(module) in sys.modules or find_spec(package_of(module)) is not None
