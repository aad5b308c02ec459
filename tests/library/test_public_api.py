"""The package imports lightly, and its manual is complete and true."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import smac
from smac import plots

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")


def test_importing_smac_loads_nothing_heavy():
    # The empty `autograder` package itself is loaded at start-up, by its .pth file.
    heavy = ("pandas", "matplotlib", "scipy.stats", "autograder.")
    code = f"import smac, sys; print({{name for name in sys.modules if name.startswith({heavy})}})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_the_manual_lists_every_public_name():
    names = [*smac.__all__, *plots.__all__]
    assert [name for name in names if not re.search(rf"`{name}[(`]", MANUAL)] == []


def test_the_examples_in_the_manual_run():
    examples = doctest.DocTestParser().get_doctest(MANUAL.replace("```", ""), {}, "manual", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 0 and result.failed == 0
