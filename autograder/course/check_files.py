"""Load an assignment's Python files: its checks and its known answers."""

import hashlib
import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType

from autograder.errors import UserError
from autograder.kit.checks import Check, checks_in


def load_module(folder: Path, name: str) -> ModuleType:
    """The folder acts as a package, so that `hidden.py` can say `from . import reference`."""
    contents = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    package = f"_assignment_{hashlib.sha256(bytes(folder) + contents).hexdigest()[:16]}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(folder)]
    importlib.invalidate_caches()
    # Cached bytecode goes by size and whole seconds, so it can miss a quick edit.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return importlib.import_module(f"{package}.{name}")
    except Exception as error:
        raise UserError(describe_fault(error, folder, folder / f"{name}.py")) from error
    finally:
        sys.dont_write_bytecode = writes


def load_checks(folder: Path) -> tuple[Check, ...]:
    return tuple(
        check
        for name in ("public", "hidden")
        if (folder / f"{name}.py").is_file()
        for check in checks_in(load_module(folder, name), public=name == "public")
    )


def describe_fault(error: BaseException, folder: Path, otherwise: Path) -> str:
    """The exception, at the last line of the instructor's own files that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if Path(f.filename).parent == folder]
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}"
    return f"{places[-1] if places else otherwise}: {type(error).__name__}: {error}"
