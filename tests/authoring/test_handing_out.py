"""A week's zip, single notebooks and solution notebooks."""

import base64
import json
import random
import re
import subprocess
import sys
import zipfile
from io import BytesIO

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.authoring.answers import find_solutions
from autograder.authoring.packing import pack_standalone, pack_zip
from autograder.authoring.student_files import make_kit_files, save
from autograder.cli import app
from autograder.errors import UserError
from autograder.grading.engine import grade
from autograder.notebooks.cells import read_notebook
from autograder.notebooks.recognise import recognise
from tests.authoring.draft import EXAMPLE, MODEL_ANSWER, Draft, snapshot, start_assignment
from tests.kit.jupyter.kernel import make_environment, start_kernel
from tests.warm import share_sandboxes


@pytest.fixture(scope="module")
def released(tmp_path_factory, build_sandbox):
    """`demo` is handed out in all three ways, and `later` is held back."""
    draft = Draft(tmp_path_factory.mktemp("release") / "course", build_sandbox)
    start_assignment(draft.course, "later")
    draft.add_data("now.csv", "158 171")
    draft.add_data("later.csv", "1", "later")
    reads = 'print("from the file:", np.loadtxt("data/now.csv").sum())'
    draft.edit(EXAMPLE, f"import matplotlib.pyplot as plt\nplt.plot([1, 2])\n{reads}")
    draft.build("later")
    with pytest.MonkeyPatch.context() as patch:
        share_sandboxes(patch)
        patch.chdir(draft.root)
        options = ["--zip", "out/week1.zip", "--standalone", "single", "--solutions", "after"]
        done = CliRunner().invoke(app, ["build", "demo", *options])
    assert done.exit_code == 0, done.output
    return draft


def unzipped(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_weeks_zip_has_nothing_of_other_weeks(released):
    files, built = (
        unzipped((released.root / "out/week1.zip").read_bytes()),
        snapshot(released.built),
    )
    readme = files.pop("week1/README.md")
    assert b"(demo.ipynb)" in readme
    assert b"later" not in readme
    del built["README.md"]
    assert files == {f"week1/{name}": data for name, data in built.items() if "later" not in name}


def test_packing_at_another_time_gives_the_same_bytes(released, monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1e9)
    demo, built = released.course.assignments["demo"], snapshot(released.built)
    again = pack_zip(released.course, [demo], built, "week1"), pack_standalone(demo, built)
    assert again == tuple(
        (released.root / path).read_bytes() for path in ("out/week1.zip", "single/demo.ipynb")
    )


def test_a_single_notebook_packs_only_what_students_get(released):
    packed = re.search(r'_unpack\(\\"(.+?)\\"', (released.root / "single/demo.ipynb").read_text())
    files = unzipped(base64.b64decode(packed[1]))
    assert files.items() <= snapshot(released.built).items()
    assert not any("later" in name for name in files)


def filled_in(path, assignment):
    notebook, sources = nbformat.read(path, as_version=4), find_solutions(assignment)
    for cell in notebook.cells:
        cell.source = sources.get(cell.id, cell.source)
    return read_notebook("renamed.ipynb", nbformat.writes(notebook).encode())


def test_a_single_notebook_works_in_an_empty_folder(released, tmp_path):
    cells = nbformat.read(released.root / "single/demo.ipynb", as_version=4).cells
    sources = find_solutions(released.course.assignments["demo"])
    code = [sources.get(cell.id, cell.source) for cell in cells if cell.cell_type == "code"]
    (empty := tmp_path / "empty").mkdir()
    with start_kernel(make_environment(tmp_path / "python"), empty) as kernel:
        kernel.run(f"import tempfile; tempfile.tempdir = {str(tmp_path)!r}")
        shown = [kernel.run(source) for source in code]
        (empty / "data/now.csv").write_text("edited")
        shown.append(kernel.run(code[0]))
    assert [each.error for each in shown if each.error] == []
    assert "from the file: 329" in shown[1].text
    assert "1 of 1 answers pass" in shown[-2].text
    assert snapshot(empty) == {"data/now.csv": b"edited"}


def test_a_single_notebook_is_graded_as_the_ordinary_handout_is(released, sandbox):
    demo = released.course.assignments["demo"]
    single = filled_in(released.root / "single/demo.ipynb", demo)
    assert recognise(single, released.course) == demo
    result = grade(single, demo, sandbox)
    assert result == grade(filled_in(demo.handout_path, demo), demo, sandbox)
    assert (result.questions[0].score, result.notes) == (2, ())


def test_too_much_data_for_a_single_notebook_is_refused(draft):
    draft.add_data("big.csv", random.Random(0).randbytes(1_600_000).hex())
    with pytest.raises(UserError, match="Hand it out with --zip"):
        pack_standalone(draft.course.assignments["demo"], draft.files())


def test_a_solution_notebook_is_filled_in_and_run(released):
    text = (released.root / "after/demo_solution.ipynb").read_text()
    nbformat.validate(json.loads(text))
    for part in (
        "(min(values) + max(values)) / 2",
        MODEL_ANSWER,
        "file: 329",
        '"image/png"',
        "1 of 1 answers pass",
    ):
        assert part in text
    assert "# SOLUTION" not in text
    assert MODEL_ANSWER.encode() not in b"".join(snapshot(released.built).values())


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        ("--solutions assignments", "is in assignments/"),
        ("--solutions out/../Assignments/answers", "is in assignments/"),
        ("--solutions link", "is in assignments/"),
        ("--standalone assignments", "is in assignments/"),
        ("--standalone solutions/demo", "is in solutions/"),
        ("--standalone out --solutions out", "is for students"),
        ("--zip demo", "ends in .zip"),
        ("--check --zip week.zip", "writes nothing"),
    ],
)
def test_a_bad_place_is_refused(draft, monkeypatch, options, saying):
    (draft.root / "link").symlink_to(draft.built)
    before = snapshot(draft.root)
    monkeypatch.chdir(draft.root)
    done = CliRunner().invoke(app, ["build", *options.split()])
    assert (done.exit_code, snapshot(draft.root)) == (1, before)
    assert saying in done.output


def test_a_build_replaces_its_own_output_and_no_other_file(draft, monkeypatch):
    monkeypatch.chdir(draft.root)
    build = ["build", "--zip", "week.zip", "--standalone", "single"]
    assert CliRunner().invoke(app, build).exit_code == 0
    draft.edit(EXAMPLE, 'print("changed")')
    assert CliRunner().invoke(app, build).exit_code == 0
    assert "changed" in (draft.root / "single/demo.ipynb").read_text()
    (draft.root / "week.zip").write_text("mine")
    done = CliRunner().invoke(app, build)
    assert (done.exit_code, (draft.root / "week.zip").read_text()) == (1, "mine")
    assert "week.zip would be overwritten" in done.output


def test_the_kit_is_two_files_and_serves_public_checks_that_an_older_version_built(tmp_path):
    assert sorted(make_kit_files()) == ["selfcheck/__init__.py", "selfcheck/kit.zip"]
    old = {
        "selfcheck/core/__init__.py": b"raise SystemExit('left over from the old kit')",
        "selfcheck/public/old.py": b"from selfcheck import check, expect\n"
        b"from selfcheck.core.live import Case, LiveTest\n"
        b"from selfcheck.protocol.live import CaseCode\n",
    }
    save(tmp_path, make_kit_files() | old)
    subprocess.run([sys.executable, "-c", "import selfcheck.public.old"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("has_room", [True, False])
@pytest.mark.slow
def test_the_kit_keeps_its_bytecode_where_it_can_and_follows_a_new_zip(tmp_path, has_room):
    def import_kit(version):
        save(tmp_path, make_kit_files())
        with zipfile.ZipFile(tmp_path / "selfcheck/kit.zip", "a") as archive:
            archive.writestr("kit/made_up.py", f"print({version})")
        command = [sys.executable, "-E", "-c", "import selfcheck.kit.made_up"]
        return int(subprocess.check_output(command, cwd=tmp_path))

    if not has_room:
        save(tmp_path, {"selfcheck/__pycache__": b""})
    assert [import_kit(1), import_kit(2)] == [1, 2]
    assert any(tmp_path.rglob("made_up.*.pyc")) == has_room
