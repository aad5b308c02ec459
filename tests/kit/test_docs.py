"""docs/checks.md is true."""

import inspect
import re
import textwrap

import numpy as np
import pandas as pd
import pytest

from autograder import kit
from autograder.course.assignments import Course
from autograder.kit.judges.expectations import AnswerExpectation, PlotExpectation
from tests.authoring.draft import start_assignment
from tests.support import ROOT, smac

PAGE = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
# An answer, and the lines of a check in the block after it.
EXAMPLES = re.findall(r"```python\n# An answer\n(.*?)```\s*```python\n(.*?)```", PAGE, re.DOTALL)
VERBS = [
    verb
    for kind in (AnswerExpectation, PlotExpectation)
    for name, verb in inspect.getmembers(kind, inspect.isfunction)
    if name.startswith("to_")
]


@pytest.mark.parametrize(("answer", "lines"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_passes_its_answer_and_fails_an_empty_notebook(judge, answer, lines):
    def check(student):
        words = {name: getattr(kit, name) for name in kit.__all__}
        exec(lines, {"student": student, "np": np, "pd": pd, **words})

    assert judge(answer, check, wired=True).failure is None
    assert not judge("", check).passed


@pytest.mark.parametrize("verb", VERBS, ids=lambda verb: verb.__name__)
def test_every_verb_has_its_parameters_listed_and_an_example(verb):
    listed = re.search(rf"\| `\.{verb.__name__}\((.*?)\)`", PAGE)[1]
    assert re.findall(r"\w+", listed) == list(inspect.signature(verb).parameters)[1:]
    assert any(f".{verb.__name__}(" in lines for _, lines in EXAMPLES)


MILLION = (
    "def halved(table):\n    return table.assign(x=table.x / 2)\n\nnumbers = np.arange(10**6)\n",
    "table = pd.DataFrame({'x': np.arange(10**6), 'kind': ['a', 'b'] * 500_000})\n"
    "expect(student.halved).to_match(lambda t: t.assign(x=t.x * 0.5), on=[table])\n"
    "expect(student.numbers).to_equal(table.x)\n",
)
STORED = re.compile(r"^(?:def |class )?(\w+(?:, \w+)*)(?= =|[(:])", re.MULTILINE)
QUESTION = """
<!-- #raw -->
# BEGIN QUESTION
name: q{number}
points: 1
<!-- #endraw -->

Do it.

<!-- #raw -->
# BEGIN SOLUTION
<!-- #endraw -->

```python
{names} = ...
# BEGIN SOLUTION
{answer}# END SOLUTION
```

<!-- #raw -->
# END SOLUTION
<!-- #endraw -->

<!-- #raw -->
# END QUESTION
<!-- #endraw -->
"""


@pytest.mark.slow
def test_the_examples_and_a_million_rows_pass_in_real_grading(tmp_path):
    (tmp_path / "solutions").mkdir()
    folder = start_assignment(Course(tmp_path), "demo").parent
    imports = "import numpy as np, pandas as pd\n"
    setup = f"{imports}import matplotlib.pyplot as plt\nrng = np.random.default_rng()"
    added = {
        "demo.md": f"\n```python\n{setup}\n```\n",
        "public.py": "",
        "hidden.py": f"\n{imports}from autograder.kit import Call, Mistake, Scaled, Summary, fail\n",
    }
    for number, (answer, lines) in enumerate([*EXAMPLES, MILLION]):
        start = f'\n@check("q{number}")\ndef q{number}(student):\n    """Right."""\n'
        name = re.search(r"student\.(\w+)", lines)[1]
        names = " = ".join(re.findall(r"\w+", " ".join(STORED.findall(answer))))
        added["demo.md"] += QUESTION.format(number=number, names=names, answer=answer)
        added["public.py"] += f"{start}    student.{name}.attribute('__class__')\n"
        added["hidden.py"] += start + textwrap.indent(lines, "    ")
    for name, text in added.items():
        (folder / name).write_text((folder / name).read_text() + text)
    built = smac("build", "demo", cwd=tmp_path)
    assert built.returncode == 0, built.stdout + built.stderr
