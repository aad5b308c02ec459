import json
import zipfile

import pytest

from autograder.course.adopted import read_autograder, read_autograders
from autograder.course.otter_tests import IDLE_KEYS, REFUSED_KEYS, OtterConfig
from autograder.errors import UserError
from tests.grading.adopted import nbgrader_lab, otter_lab
from tests.grading.adopted.made_up import (
    answer,
    asserting,
    cell,
    document,
    ok_test,
    public,
    write_notebook,
    write_otter,
)

TEST = ok_test("q1", public(">>> total\n6"))


def points(assignment):
    return {each.name: each.points for each in assignment.master.questions}


def test_a_zip_its_folder_and_that_folder_zipped_are_the_same(tmp_path):
    path = otter_lab.write(tmp_path)
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "lab")
    with zipfile.ZipFile(tmp_path / "lab.zip", "w") as again:
        for each in (tmp_path / "lab").rglob("*"):
            again.write(each, each.relative_to(tmp_path))
    (only,) = read_autograders([path, tmp_path / "lab", tmp_path / "lab.zip"], tmp_path)
    assert (only.name, points(only)) == ("lab", otter_lab.FULL)
    assert only.master.files.keys() == otter_lab.FILES.keys()


def test_an_older_autograder_is_named_for_its_notebook_and_needs_no_ok_format(tmp_path):
    folder = write_notebook(tmp_path / "dist" / "autograder" / "week3.ipynb", []).parent
    write_otter(folder / "autograder.zip", {"q1": TEST.removeprefix("OK_FORMAT = True")})
    found = read_autograder(tmp_path / "dist", tmp_path)
    assert (found.name, points(found)) == ("week3", {"q1": 1})


@pytest.mark.parametrize(
    ("test", "config", "words"),
    [
        (TEST, {"lang": "r"}, "is for R.*Grade it with Otter"),
        (TEST, {"plugins": [{"course.Late": {}}]}, "`plugins` to .*course.Late.*Take that out"),
        (TEST, {"grade_from_log": True}, "`grade_from_log`"),
        (TEST, {"debug": True}, "`debug`"),
        (TEST, {"public_multiplier": 0.5}, "`public_multiplier` to 0.5, which smac does not know"),
        (TEST, {"seed": "many"}, "otter_config.json has a wrong setting: `seed`"),
        ("test = {", {}, "tests/q1.py can't be read"),
        ("OK_FORMAT = False", {}, "it has no 'name'"),
        (ok_test("q1", public(">>> 1\n1"), points=[1, 2]), {}, "different length"),
        (ok_test("q1", public(">>>1\n1")), {}, "lacks blank"),
    ],
)
def test_what_cannot_be_honoured_of_otters_is_refused(tmp_path, test, config, words):
    with pytest.raises(UserError, match=words):
        read_autograder(write_otter(tmp_path / "lab.zip", {"q1": test}, **config), tmp_path)


def test_what_is_no_autograder_is_refused(tmp_path):
    notebook = write_notebook(tmp_path / "lab" / "lab.ipynb", ["x = 1"])
    for path, words in [
        (notebook, "as a zip"),
        (notebook.parent, "neither"),
        (tmp_path / "x", "not exist"),
    ]:
        with pytest.raises(UserError, match=words):
            read_autograder(path, tmp_path)


def test_two_versions_of_one_assignment_are_refused(tmp_path):
    paths = [
        write_otter(tmp_path / f"lab-autograder_{n}.zip", {"q1": TEST}, seed=n) for n in (1, 2)
    ]
    with pytest.raises(UserError, match="are both the assignment `lab`"):
        read_autograders(paths, tmp_path)


def test_only_a_marker_sees_a_solution_or_a_mark_scheme(tmp_path):
    found = read_autograder(nbgrader_lab.write(tmp_path), tmp_path)
    why, tidy = (each for each in found.master.questions if each.written)
    assert (why.prompt, why.model_answer) == ("Why does it work?", "It is the model answer.")
    assert tidy.prompt == "Keep it tidy." and "MARK SCHEME" in tidy.model_answer


def test_older_metadata_and_a_courses_own_markers_are_read(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\nc.ClearHiddenTests.begin_test_delimeter = 'ANFANG'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'ENDE'\nc.Execute.timeout = 900\n"
        "c.ClearSolutions.code_stub = dict(python='...')"
    )
    cells = [
        cell("x = 1", nbgrader={"solution": True}),
        cell(
            "# ANFANG\nassert x == 1\n# ENDE",
            nbgrader={"grade": True, "grade_id": "a", "points": "1.5"},
        ),
        cell("assert x", nbgrader={"grade": True, "grade_id": "b", "points": ""}),
    ]
    found = read_autograder(
        write_notebook(tmp_path / "source/lab/one.ipynb", cells).parent, tmp_path
    )
    assert points(found) == {"one/a": 1.5, "one/b": 0}
    assert [each.source for each in found.notebooks[0].handout] == ["...", "", "assert x"]
    assert found.master.limits.statement_seconds == 900


@pytest.mark.parametrize(
    ("cells", "language", "words"),
    [
        ([asserting("a", "stopifnot(TRUE)")], "R", "is in R"),
        ([asserting("a", "### AUTOTEST f(1)")], "python", "--source_with_tests"),
        (
            [asserting("a", "### BEGIN HIDDEN TESTS")],
            "python",
            "cell 1: .* has no `END HIDDEN TESTS`",
        ),
        ([answer("a", ""), asserting("a", "")], "python", "cell 2: another cell has the id `a`"),
        ([asserting("a", "", "two")], "python", "`two`, are not a number"),
    ],
)
def test_what_cannot_be_honoured_of_nbgraders_is_refused(tmp_path, cells, language, words):
    saved = document(cells) | {"metadata": {"kernelspec": {"language": language}}}
    (tmp_path / "one.ipynb").write_text(json.dumps(saved))
    with pytest.raises(UserError, match=words):
        read_autograder(tmp_path, tmp_path)


def read_with_config(folder, config):
    (folder / "nbgrader_config.py").write_text(config)
    source = write_notebook(folder / "source/lab/one.ipynb", [asserting("a", "")]).parent
    return read_autograder(source, folder)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("c.LateSubmissionPlugin.penalty_method = 'zero'", "penalty_method.*`late_penalty`"),
        ("c.AssignLatePenalties.plugin_class = 'late.Mine'", "plugin_class.*`late_penalty`"),
        ("c.Autograde.autograde_preprocessors.append(Mine)", "`Autograde.autograde_preprocessors`"),
        ("c.Execute.extra_arguments = ['--pylab']", ":1: `Execute.extra_arguments`"),
        ("settings = get_config()\nsettings.Novel.thing = 1", ":2: `Novel.thing`"),
        ("if True:\n    c.Execute.timeout = 5", "`Execute.timeout` to a plain value"),
        ("c.Execute.timeout = 5 * minute", "`Execute.timeout` to a plain value"),
        ("c.Execute.timeout = 'long'", "`Execute.timeout`: .*number"),
        ("c.IgnorePattern.pattern = '('", "`IgnorePattern.pattern`"),
        ("c['Execute']['timeout'] = 5", "Execute"),
        ("import os\nos.environ['MODE'] = 'strict'", ":2: `environ`"),
        ("load_subconfig('other.py')", "`load_subconfig`"),
    ],
)
def test_a_setting_of_nbgraders_that_is_not_honoured_is_refused_by_name(tmp_path, config, words):
    with pytest.raises(UserError, match=words):
        read_with_config(tmp_path, config)


def test_settings_that_change_no_score_are_passed_over(tmp_path):
    config = (
        "import os\nc = get_config()\nc.CourseDirectory.course_id = os.environ['COURSE']\n"
        "c.Exchange.root = '/srv/exchange'\nc.LateSubmissionPlugin.penalty_method = 'none'\n"
        "c.Execute.timeout = 5\nc.ExecutePreprocessor.timeout = 7\nc.Execute.iopub_timeout = 9"
    )
    assert read_with_config(tmp_path, config).master.limits.statement_seconds == 5


def test_every_key_of_otters_is_known():
    from otter.run.run_autograder.autograder_config import AutograderConfig

    keys = set(AutograderConfig.__annotations__) - {"otter_run"}
    assert keys <= IDLE_KEYS | REFUSED_KEYS.keys() | OtterConfig.model_fields.keys()


@pytest.mark.parametrize("name", ["smac-limits.yaml", "smac-limits.YAML", "SMAC-limits.yml"])
def test_the_limits_file_may_have_any_letter_case_and_quoted_numbers(tmp_path, name):
    (tmp_path / name).write_text("memory_mb: '100'")
    found = read_autograder(write_otter(tmp_path / "lab.zip", {"q1": TEST}), tmp_path)
    assert found.master.limits.memory_mb == 100


def test_an_assignments_own_files_count_against_no_limit(tmp_path):
    bare = read_autograder(write_otter(tmp_path / "lab.zip", {"q1": TEST}), tmp_path).master.limits
    path = write_otter(tmp_path / "lab.zip", {"q1": TEST}, {"a": "", "b": "x" * 2**20})
    full = read_autograder(path, tmp_path).master.limits
    assert (full.zip_files, full.disk_files) == (bare.zip_files + 2, bare.disk_files + 2)
    assert (full.zip_mb, full.disk_mb) == (bare.zip_mb + 1, bare.disk_mb + 1)


def test_a_readable_folder_must_exist_and_its_files_are_part_of_the_key(tmp_path):
    path = write_otter(tmp_path / "lab.zip", {"q1": TEST})
    (tmp_path / "smac-limits.yaml").write_text("readable_folders: [shared]")
    with pytest.raises(UserError, match="yaml:1: there is no folder"):
        read_autograder(path, tmp_path)
    (tmp_path / "shared").mkdir()
    before = read_autograder(path, tmp_path).fingerprint
    (tmp_path / "shared" / "new.csv").write_text("1")
    assert read_autograder(path, tmp_path).fingerprint != before
