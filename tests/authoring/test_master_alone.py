"""A question needs only its solution."""

import time
from functools import partial

import pytest

from autograder.authoring.answers import solved
from autograder.authoring.audit.run import audit
from autograder.errors import UserError
from autograder.gradescope.bundle import write_bundles
from autograder.gradescope.run import Deadlines, grade_in_time
from autograder.gradescope.upload import Container, Upload
from autograder.grading.engine import grade
from tests.authoring import labs
from tests.authoring.labs import QUESTIONS, TRIMMED, question


@pytest.fixture(scope="module")
def lab(tmp_path_factory, build_sandbox):
    cells = [text for text, _ in QUESTIONS.values()]
    return labs.build(labs.write(tmp_path_factory.mktemp("course"), *cells), build_sandbox)


def results(assignment, sandbox, answers, **options):
    graded = grade(solved(assignment, answers), assignment, sandbox, pictures=False, **options)
    return {result.name: result for result in graded.questions}


@pytest.mark.parametrize("name", QUESTIONS)
def test_right_answers_pass_and_wrong_ones_do_not(lab, sandbox, name):
    for answer, share in QUESTIONS[name][1].items():
        result = results(lab, sandbox, {name: answer}, only=[name])[name]
        assert result.score == share, f"{answer}: {result.message}"


def test_the_students_check_passes_each_right_answer(lab, sandbox):
    right = {name: next(iter(answers)) for name, (_, answers) in QUESTIONS.items()}
    for result in results(lab, sandbox, right, public_only=True).values():
        assert {check.status for check in result.checks} == {"passed"}, result.message


def test_students_get_no_answer_and_no_hidden_test(lab, sandbox):
    public = (lab.handout_path.parent / "selfcheck/public/lab.py").read_text()
    assert "'fare'" in public
    for secret in ("6.2857", "1.25", "Oslo", "PEAR", "907", "withdraw", "Hi Al", "82"):
        assert secret not in public
    wrong = results(lab, sandbox, {"trimmed": "trimmed = np.median"}, only=["trimmed"])
    assert wrong["trimmed"].score == 1
    wrong = results(lab, sandbox, {"trimmed": "def trimmed(v): return 2"}, only=["trimmed"])
    assert wrong["trimmed"].message.startswith("A hidden test of `trimmed` gave 2, which is not")


def test_feedback_on_a_plot_does_not_give_its_data(lab, sandbox):
    result = results(lab, sandbox, {"bars": "t.fare.plot.bar()"}, only=["bars"])["bars"]
    assert (result.score, "82" in result.message) == (0, False)


@pytest.mark.slow
def test_gradescope_shows_only_the_form_and_scores_the_value(lab, sandbox, tmp_path):
    course = labs.Course(lab.folder.parents[1])
    container, later = Container(600, 1500), time.monotonic() + 3000
    assert write_bundles(course, ["lab"], tmp_path, container)
    upload = Upload(solved(lab, {"share": "share = 1"}), {}, ())
    run = partial(grade_in_time, upload, lab, sandbox, container, Deadlines(later, later))
    visible, scored = run(public_only=True), run(public_only=False)
    assert [check.title for check in visible.questions[0].checks] == ["`share` has the right form."]
    assert [result.name for result in scored.questions if not result.score] == ["share"]


def test_a_slip_gets_its_hint_and_costs_once(lab, sandbox):
    slips = {
        "totals": 'totals = t.groupby("city")["fare"].mean()',
        "trimmed": "def trimmed(values):\n    return np.mean(sorted(values)[0:-1])",
    }
    graded = results(lab, sandbox, slips)
    assert [graded[name].score for name in ("totals", "bars", "trimmed")] == [0, 1, 0]
    assert "line 2" in graded["trimmed"].hint


def test_a_slip_in_one_of_several_changes_to_a_table_costs_once(tmp_path, sandbox):
    course = labs.write(
        tmp_path,
        question("double", 't["fare"] = t["fare"] * 2  # SOLUTION'),
        question("drop", "t = t.dropna()  # SOLUTION"),
        question("tax", 't.eval("tax = fare / 4", inplace=True)  # SOLUTION', text="Add to `t`."),
        question("total", 'total = t["tax"].sum()  # SOLUTION'),
    )
    lab = labs.build(course, sandbox)
    for answers, scores in [
        ({"double": "t.fare *= 3"}, [0, 1, 1, 1]),
        ({"drop": "t = t.fillna(0)", "total": "total = t.tax.max()"}, [1, 0, 1, 0]),
    ]:
        graded = results(lab, sandbox, answers).values()
        assert [result.score for result in graded] == scores, [r.message for r in graded]


@pytest.mark.slow
def test_a_slip_in_making_a_table_that_later_questions_change_costs_once(tmp_path, sandbox):
    course = labs.write(
        tmp_path,
        question("drop", "u = t.dropna().copy()  # SOLUTION"),
        question("double", 'u["fare"] = u["fare"] * 2  # SOLUTION'),
        question("tax", 'u["tax"] = u["fare"] / 4  # SOLUTION'),
        question("total", 'total = u["tax"].sum()  # SOLUTION'),
    )
    lab = labs.build(course, sandbox)
    anew = {"double": "u = u.assign(fare=u.fare * 2)", "tax": 'u = u.eval("tax = fare / 4")'}
    for answers, scores in [
        ({"drop": "u = t.fillna(0)"} | anew, [0, 1, 1, 1]),
        ({"drop": "u = t.copy()\nu.drop(0, inplace=True)"}, [0, 1, 1, 1]),
        (anew | {"drop": "u = t.fillna(0)", "double": "u = u.copy()"}, [0, 0, 1, 1]),
    ]:
        graded = results(lab, sandbox, answers).values()
        assert [result.score for result in graded] == scores, [r.message for r in graded]


def test_the_students_check_asks_for_a_plots_labels(lab, sandbox):
    result = results(lab, sandbox, {"histogram": "plt.hist(t.fare)"}, public_only=True)["histogram"]
    assert "no label on its y axis" in result.message


def test_an_error_in_a_plot_cell_is_the_message(lab, sandbox):
    result = results(lab, sandbox, {"boxes": 'plt.boxplot(t["fair"])'}, only=["boxes"])["boxes"]
    assert (result.outcome, "KeyError" in result.message) == ("failed", True)


HEAD = "from autograder.kit import Mistake, check, expect\nfrom . import solution\n"
ROLL = "def roll(n):\n    return np.random.randint(1, 7, n).sum()  # SOLUTION"
REFUSED = {
    "no calls": (question("trimmed", TRIMMED, "trimmed([1, 2, 9])"), "trimmed(YOUR_ARGUMENTS)"),
    "a random value": (question("up", "up = np.random.rand() < 2  # SOLUTION"), "`seeded: true`"),
    "a random function": (question("roll", ROLL, "# HIDDEN\nroll(1)"), "to_resemble(solution.roll"),
    "a pie": (question("pie", 'plt.pie(t["fare"])  # SOLUTION'), "`manual: true`"),
    "only printed": (question("shown", "print(len(t))  # SOLUTION"), "nothing to compare"),
    "a public answer": (question("n", "n = len(t)  # SOLUTION", "n + 0"), "`# HIDDEN`"),
    "a lost result": (
        question("trimmed", TRIMMED, "# HIDDEN\ntrimmed([1, 2, 9])\ntrimmed([1, 3, 9])"),
        "in one list",
    ),
    "an object": (question("g", 'g = t.groupby("city")  # SOLUTION'), "no hidden test uses it"),
    "idle": (question("kept", 'kept = t[t["fare"] > 0]  # SOLUTION'), "`kept = t` earns"),
}


@pytest.mark.parametrize(("cells", "advice"), REFUSED.values(), ids=REFUSED)
def test_an_unfair_question_is_refused_with_the_line_to_add(tmp_path, build_sandbox, cells, advice):
    with pytest.raises(UserError, match=r"lab\.md:\d+: ") as refusal:
        labs.build(labs.write(tmp_path, cells), build_sandbox)
    assert advice in str(refusal.value)


def test_doing_nothing_is_tried_against_check_files_too(tmp_path, build_sandbox):
    hidden = f"""{HEAD}
@check("slim")
def rows(student):
    "Right."
    expect(student.slim).to_equal(solution.slim, extra_columns=True)
"""
    course = labs.write(tmp_path, question("slim", 'slim = t[["km"]]  # SOLUTION'), hidden=hidden)
    with pytest.raises(UserError, match="`slim = t` earns"):
        labs.build(course, build_sandbox)


def test_keys_and_check_files_that_use_the_solution(tmp_path, build_sandbox):
    hidden = f"""{HEAD}import pandas as pd
@check("roll")
def fair(student):
    "Fair."
    expect(student.roll).to_resemble(solution.roll, on=[3], draws=300)
@check("far")
def rows(student):
    "Right."
    whole = Mistake(pd.read_csv("trips.csv"), "That is every trip.")
    expect(student.far).to_equal(solution.far, mistakes=[whole])
@check("dots")
def dots(student):
    "Drawn."
    expect(student.cell_plot()).to_show(solution.t["fare"], solution.t["km"])
"""
    public = f"""{HEAD}
@check("trimmed")
def short(student):
    "Right for one list."
    expect(student.trimmed).to_match(solution.trimmed, on=[[1, 3, 4, 9]])
"""
    course = labs.write(
        tmp_path,
        question("roll", ROLL),
        question("far", 'far = t[t["km"] > 4]  # SOLUTION'),
        question("dots", 'plt.scatter(t["fare"], t["km"])  # SOLUTION'),
        question("trimmed", TRIMMED, "# HIDDEN\ntrimmed([1, 1, 4, 9])"),
        question("mine", "mine = t.copy()  # SOLUTION"),
        question("kept", 'kept = t[t["fare"] > 0]  # SOLUTION', keys="coincidence: true"),
        question("mean", 'mean = t["fare"].mean()  # SOLUTION', keys="within: 0.05"),
        question("u", "np.random.seed(1)\nu = np.random.rand()  # SOLUTION", keys="seeded: true"),
        hidden=hidden,
        public=public,
    )
    lab = labs.build(course, build_sandbox)
    assert "[3.5]" in (lab.handout_path.parent / "selfcheck/public/lab.py").read_text()
    answers = {"roll": "roll = lambda n: 3 * n", "far": "far = t", "mean": "mean = 25.8"}
    graded = results(lab, build_sandbox, answers | {"dots": 'plt.plot(t["km"])'})
    assert [name for name, result in graded.items() if not result.score] == ["roll", "far", "dots"]
    assert graded["far"].hint == "That is every trip."


@pytest.mark.slow
def test_the_audit_covers_test_cells_and_tries_doing_nothing(tmp_path, build_sandbox):
    half = question("half", "def half(n):\n    return n / 2  # SOLUTION", "# HIDDEN\nhalf(4)")
    kept = question("kept", 'kept = t[t["fare"] > 12]  # SOLUTION')
    lab = labs.build(labs.write(tmp_path, half, kept), build_sandbox)
    (lab.folder / "trips.csv").write_text(labs.TRIPS.replace(",12", ",13"))
    (report,) = audit(labs.Course(tmp_path).select(None))
    holes = {trial.mutant.after: trial.detail for trial in report.select("hole")}
    assert holes["return n // 2"].startswith("It differs on half(")
    assert "kept = t" in holes


@pytest.mark.slow
def test_a_split_and_a_model(tmp_path, sandbox):
    given = """from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
X, y = t.dropna()[["km"]], t.dropna()["fare"]"""
    split = (
        "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=2, random_state={})"
    )
    fit = "model = LinearRegression().fit({})"
    course = labs.write(
        tmp_path,
        labs.python(given),
        question("split", f"{split.format(0)}  # SOLUTION"),
        question(
            "model", f"{fit.format('X_train, y_train')}  # SOLUTION", "# HIDDEN\nmodel.predict(X)"
        ),
        question("score", "score = model.score(X_test, y_test)  # SOLUTION"),
    )
    lab = labs.build(course, sandbox)
    for answers, scores in [
        ({"split": split.format(1)}, [0, 1, 1]),
        ({"model": fit.format("X, y")}, [1, 0, 1]),
        ({"model": "model = LinearRegression()"}, [1, 0, 1]),
    ]:
        graded = results(lab, sandbox, answers).values()
        assert [result.score for result in graded] == scores, [r.message for r in graded]


def test_a_hidden_test_gets_the_given_data_although_its_name_was_reused(
    tmp_path, build_sandbox, sandbox
):
    given = labs.python('words = ["a"]\nwords.append("b")')
    size = "def size(items):\n    return len(items)  # SOLUTION"
    asked = question("size", size, "# HIDDEN\n[size([]), size(words)]")
    built = labs.build(labs.write(tmp_path, given, asked), build_sandbox)
    for body, score in (("len(items)", 1), ("len(items) // 2", 0)):
        answer = f'words = "the"\ndef size(items):\n    return {body}'
        assert results(built, sandbox, {"size": answer})["size"].score == score
