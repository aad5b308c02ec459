from autograder.classroom.pages.anonymous import code_name
from autograder.classroom.review.publisher import Publisher
from tests.classroom.test_adopting import TESTS, grade, marking_client, work
from tests.grading.adopted.made_up import (
    answer,
    asserting,
    cell,
    handed_in,
    write_notebook,
    write_otter,
)


def test_manual_questions_and_a_test_that_the_solution_fails_are_told(tmp_path):
    write_otter(tmp_path / "costs.zip", TESTS)
    manual = cell("<!-- BEGIN QUESTION -->\n\nWhy?", "markdown")
    source = [
        answer("size", "size = 3"),
        asserting("old", "import numpy as np\nassert np.float(size) == 3"),
        asserting("hard", "assert size == 3"),
    ]
    write_notebook(tmp_path / "source" / "lab" / "lab.ipynb", source)
    own = write_notebook(tmp_path / "in" / "ann" / "lab.ipynb", handed_in(source, size="size = 2"))
    own.with_name("costs.ipynb").write_bytes(work("total_cost = 1", manual, manual))
    said = " ".join(grade(tmp_path, "in", "-a", "costs.zip", "-a", "source/lab").split())
    assert "Manual questions are in no total here, and the notebook has 2." in said
    assert "No one passes `lab/old`, and nor does the source's own solution" in said
    assert "lab/hard" not in said
    client = marking_client(tmp_path, Publisher(tmp_path / "results"))
    client.post("/names/hidden", json={})
    assert "the notebook has 2." in client.get("/").text
    page = client.get(f"/students/costs/{code_name('ann')}").text
    assert "Tested in the student's own process" in page
    source[1] = asserting("old", "assert float(size) == 3")
    write_notebook(tmp_path / "source" / "lab" / "lab.ipynb", source)
    said = grade(tmp_path)
    assert "No one passes" not in said and "Manual questions" in said
