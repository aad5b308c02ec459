"""Find what students must not get, or could not use, inside the files that a master lists."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.lint.masters import STUDENTS_LACK
from autograder.course.master import Master
from autograder.course.master_settings import STAFF_FILES

# These show a master or a check file under any name, such as an editor's backup.
STAFF_TEXT = re.compile(
    rb"# ?BEGIN (SOLUTION|QUESTION)\b|# ?SOLUTION( NO PROMPT)?[ \t]*(\r?$|\\n|\")"
    rb"|^from autograder\b",
    re.MULTILINE,
)


def file_problems(master: Master) -> Iterator[str]:
    staff = [master.path.with_name(name) for name in STAFF_FILES]
    secrets = {path.read_bytes().strip(): path.name for path in staff if path.is_file()}
    for path in master.files.values():
        data = path.read_bytes()
        if found := STAFF_TEXT.search(data):
            line = data.count(b"\n", 0, found.start()) + 1
            yield (
                f"{path}:{line}: this would leak: students get the whole of a listed file, and "
                "this one holds solutions or checks."
            )
        elif data.strip() and (original := secrets.get(data.strip())):
            yield f"{path}:1: this would leak: it is a copy of {original}."
        elif path.suffix == ".py":
            yield from _in_module(path, master)


def _in_module(path: Path, master: Master) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        yield f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}"
        return
    unlisted = {p.stem for p in master.path.parent.glob("*.py") if p.name not in master.files}
    unlisted -= {Path(name).stem for name in master.files}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = {getattr(node, "module", None) or alias.name for alias in node.names}
            for name in sorted({each.split(".")[0] for each in modules}):
                if name in STUDENTS_LACK or name in unlisted:
                    yield f"{path}:{node.lineno}: students get this file, but not `{name}`."
