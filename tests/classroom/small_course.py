"""A two-assignment course with low limits, and made-up students' work on it."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile

from tests import support

MARKER = "<!-- #raw -->\n# {}\n<!-- #endraw -->\n\n"
CHECK = '''
@check("{name}")
def {name}_{title}(student):
    """Right for {title} n."""
    adds = Mistake(lambda n: n + {factor}, "You add; use `*` to multiply.")
    expect(student.{name}).to_match(lambda n: {factor} * n, on={sizes}, mistakes=[adds])
'''
# For each assignment, its functions and what they multiply by.
FACTORS = {"doubling": {"double": 2, "quadruple": 4}, "tripling": {"triple": 3}}
CONFIG = {
    "doubling": "limits:\n  file_mb: 1\n  cells: 60\n  zip_files: 20\n  statement_seconds: 30",
    "tripling": "files: [data/sizes.csv]\nlimits:\n  cells: 3000",
}


def write_course(root):
    for name, factors in FACTORS.items():
        folder = root / "solutions" / name
        master = MARKER.format(f"ASSIGNMENT CONFIG\n{CONFIG[name]}")
        master += f"# All about {name}\n\n```python\nimport math\n```\n\n"
        for function, factor in factors.items():
            code = f"```python\ndef {function}(n):\n    return {factor} * n  # SOLUTION\n```"
            master += _question(f"name: {function}\npoints: 2", f"Write `{function}(n)`.", code)
        if name == "tripling":
            settings = "name: why\npoints: 1\nmanual: true\nrubric: [{points: 1, text: Says so.}]"
            master += _question(settings, "Why does it work?", "It adds n three times.")
        files = {f"{name}.md": master, "data/sizes.csv": "n\n1\n"}
        for file, title, sizes in ("public.py", "small", [5]), ("hidden.py", "large", [10, 99]):
            files[file] = "from autograder.kit import Mistake, check, expect\n" + "".join(
                CHECK.format(name=function, title=title, factor=factor, sizes=sizes)
                for function, factor in factors.items()
            )
        write_files(folder, files)


def _question(settings, prompt, solution):
    begin, end = MARKER.format("BEGIN SOLUTION"), MARKER.format("END SOLUTION")
    opening = MARKER.format(f"BEGIN QUESTION\n{settings}")
    return f"{opening}{prompt}\n\n{begin}{solution}\n\n{end}{MARKER.format('END QUESTION')}"


def handout(root, name="doubling"):
    return json.loads((root / "assignments" / f"{name}.ipynb").read_bytes())


def worked(root, name="doubling", *, extra="", **answers):
    """The handout with right answers, but for those given; an answer of None keeps its stub."""
    right = {
        key: f"def {key}(n):\n    return {factor} * n" for key, factor in FACTORS[name].items()
    }
    answers = {**right, "why": "Three lots of n.", **answers}
    document = handout(root, name)
    for cell in document["cells"]:
        cell["source"] = answers.get(cell["id"].removeprefix("answer-")) or cell["source"]
    if extra:
        document["cells"].append(code_cell(extra))
    return document


def code_cell(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def as_bytes(content):
    text = json.dumps(content, indent=1) if isinstance(content, dict) else content
    return text.encode() if isinstance(text, str) else text


def zipped(files, when=(2026, 3, 1, 12, 0, 0)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name, when)
            archive.writestr(info, as_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def start_smac(root, *arguments, before="", **options):
    """Start a new process in a course, from a copy of the packages if one is kept inside it."""
    program = f"{before}\nfrom autograder.cli import app\napp()"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, *map(str, arguments)],
        cwd=root,
        env={**os.environ, "PYTHONPATH": str(root / "packages")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def smac(root, *arguments, code=0, before=""):
    process = support.smac(*arguments, cwd=root, before=before)
    output = process.stderr + process.stdout
    assert process.returncode == code, output
    return output


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
