"""What a piece of Python imports, and which of a notebook's names it uses."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from autograder.notebooks.code import Identifiers, analyse, parse_cell

# Tests use these, but they are no question's answer.
LIBRARY_NAMES = frozenset(
    {
        *("np", "numpy", "pd", "pandas", "bpd", "plt", "plots", "sns", "sm", "scipy", "stats"),
        *("math", "random", "re", "os", "sys", "hashlib", "Table", "make_array", "get_ipython"),
        *dir(builtins),
    }
)
PYTHON_FILE = re.compile(r"(?<![\w/])[\w/]+\.py\b")


def names_used(sources: Iterable[str]) -> Identifiers:
    return frozenset(name for source in sources for name in analyse(source).needs) - LIBRARY_NAMES


def imports_in(sources: Iterable[str], *, always: bool = False) -> Identifiers:
    """Modules from outside Python itself. With `always`, not those under a `try`, `if` or `def`."""
    trees = (parse_cell(source)[1] for source in sources if "import" in source)
    nodes = (node for tree in trees for node in (tree.body if always else ast.walk(tree)))
    found = (module for node in nodes for module in _imported(node))
    return frozenset(it for it in found if package_of(it) not in sys.stdlib_module_names)


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
        # Each name may be a module too, as in `from scipy import stats`.
        yield from (f"{node.module}.{alias.name}" for alias in node.names if alias.name != "*")


def package_of(module: str) -> str:
    return module.partition(".")[0]


def modules_among(paths: Iterable[str]) -> Identifiers:
    """The names by which these files or their folders could be imported."""
    return frozenset(
        part.removesuffix(".py") for path in paths for part in PurePosixPath(path).parts
    )


def modules_named_in(texts: Iterable[str]) -> Identifiers:
    """Those whose file is spoken of, as by `%%writefile shapes.py`, and so are no library."""
    return modules_among(path for text in texts for path in PYTHON_FILE.findall(text))
