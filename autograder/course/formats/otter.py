"""Read an Otter autograder: `tests/`, `files/` and `otter_config.json`."""

import re
import unicodedata
from pathlib import Path

from pydantic import ValidationError

from autograder.course.formats.adopted import OtterAssignment
from autograder.course.formats.common import code_in, digest_of, files_of, read_limits
from autograder.course.formats.otter_config import OtterConfig
from autograder.course.formats.otter_tests import python_of, read_test
from autograder.course.formats.python_names import imports_in
from autograder.course.master import Master
from autograder.course.question import Question
from autograder.errors import UserError

CONFIG = "otter_config.json"
# `otter assign` writes `lab01-autograder_2027_01_15T09_30_00_123456.zip`.
ZIP_ENDING = re.compile(r"[-_ ]?autograder.*", re.IGNORECASE)
OTTER_FOLDERS = ("autograder", "dist", "source")


def read_otter(folder: Path, origin: Path) -> OtterAssignment:
    """`origin` is what the user knows it as: this folder, or the zip that it was unpacked from."""
    config = _read_config(folder / CONFIG, origin)
    if any(folder.glob("tests/*.[rR]")):
        config = config.model_copy(update={"lang": "r"})
    if config.refusal:
        raise UserError(f"{origin} {config.refusal}")
    paths = sorted(
        path for path in folder.glob("tests/*.py") if not path.name.startswith((".", "__"))
    )
    if not paths:
        raise UserError(f"{origin} has no tests/*.py. Give the zip that `otter assign` wrote.")
    tests, checked_as, questions = {}, {}, []
    for path in sorted(paths, key=_naturally):
        where = f"{origin}/tests/{path.name}"
        name, test = read_test(path.read_text("utf-8-sig", errors="replace"), where)
        if name in tests:
            raise UserError(f"{where} is the second test called `{name}`. Rename one of them.")
        tests[name], checked_as[path.stem] = test, name
        questions.append(Question(name, round(test.points, 9), False, where))
    files = _support_files(folder)
    code = [text for test in tests.values() for text in python_of(test)]
    limits = read_limits(origin if origin.is_dir() else origin.parent)
    given = unicodedata.normalize("NFC", config.assignment_name or _name_of(origin))
    name = re.sub(r"[^\w.+ -]", "_", given).strip(". ")
    return OtterAssignment(
        name,
        origin,
        origin,
        tool="Otter",
        outline=Master(
            origin,
            name,
            (),
            tuple(questions),
            limits,
            files,
            scale=config.scale,
            seeding=config.seeding,
        ),
        digest=digest_of({**files, **{f"tests/{p.name}": p for p in paths}}, config, limits),
        tests=tests,
        names={question: frozenset(test.names) for question, test in tests.items()},
        imports=imports_in([*code, *code_in(files)]),
        required=imports_in(code, always=True),
        checked_as=checked_as,
        listed=_listed_packages(folder),
    )


def _read_config(path: Path, origin: Path) -> OtterConfig:
    try:
        text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else "{}"
        return OtterConfig.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f" `{part}`:" for part in first["loc"][:1])
        raise UserError(f"{origin}/{CONFIG}:{key} {first['msg']}. Mend that file.") from None


def _support_files(folder: Path) -> dict[str, Path]:
    if (folder / "files").is_dir() or (folder / "run_autograder").exists():
        return files_of(folder / "files")
    # In the folder that `otter assign` writes, they lie beside the solution.
    own = re.compile(rf"tests/.*|{CONFIG}|.*\.ipynb|.*-sol\.pdf")
    return {name: path for name, path in files_of(folder).items() if not own.fullmatch(name)}


def _naturally(path: Path) -> list[str]:
    """So that q2 comes before q10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)]


def _name_of(origin: Path) -> str:
    """The zip's name or, if that says nothing, the notebook's beside it, or its folder's."""
    if name := ZIP_ENDING.sub("", origin.name if origin.is_dir() else origin.stem):
        return name
    folder = origin if origin.is_dir() else origin.parent
    if folder.name == "autograder" and len(notebooks := [*folder.glob("*.ipynb")]) == 1:
        return notebooks[0].stem
    names = (each.name for each in (folder, *folder.parents))
    return next(name for name in names if name not in OTTER_FOLDERS) or "assignment"


def _listed_packages(folder: Path) -> frozenset[str]:
    paths = [folder / "requirements.txt", folder / "environment.yml"]
    text = "\n".join(path.read_text("utf-8", errors="replace") for path in paths if path.is_file())
    found = re.findall(r"^[ \t-]*([A-Za-z][\w.-]*)", text, re.MULTILINE)
    return frozenset(name.lower().replace("-", "_") for name in found)
