"""A rebuild does again only what changed, with the bytes and the refusals of a whole build."""

import pytest
from typer.testing import CliRunner

from autograder.authoring import build
from autograder.cli import app
from autograder.course import cache
from tests.authoring.draft import ANSWER, PROSE, start_assignment
from tests.support import replace_in


@pytest.fixture
def rebuilt(draft, monkeypatch):
    """The assignments that are built anew, once `demo` and `other` are remembered."""
    start_assignment(draft.course, "other")
    draft.add_data("a.csv", "1")
    draft.remember = True
    draft.build()
    names, build_one = [], build._build_one

    def noted(assignment, sandbox):
        names.append(assignment.name)
        return build_one(assignment, sandbox)

    monkeypatch.setattr(build, "_build_one", noted)
    return names


def test_only_what_changed_is_built_again_and_the_bytes_are_the_same(draft, rebuilt):
    draft.files()
    assert rebuilt == []
    draft.edit(PROSE, "Where is the middle?")
    draft.files()
    (draft.folder / "data/a.csv").write_text("2")
    quick = draft.files()
    assert rebuilt == ["demo", "demo"]
    draft.remember = False
    assert quick == draft.files()


def test_refusals_are_those_of_a_whole_build(draft, rebuilt):
    other = draft.root / "solutions/other/other.md"
    replace_in(other, PROSE, ANSWER.partition("#")[0].strip())
    quick = draft.refusal()
    assert rebuilt == ["other"]
    assert f"{draft.master}:" in quick
    draft.remember = False
    assert quick == draft.refusal()

    draft.remember = True
    draft.edit("ordered[-1]", "ordered[0]", "reference.py")
    assert "the solution of `midrange` gets 0" in draft.refusal("demo")


def test_new_software_a_damaged_cache_and_check_all_build_afresh(draft, rebuilt, monkeypatch):
    monkeypatch.chdir(draft.root)
    assert CliRunner().invoke(app, ["build", "--check"]).exit_code == 0
    assert rebuilt == ["demo", "other"]
    for path in (draft.root / cache.FOLDER).glob("*.json"):
        path.write_bytes(path.read_bytes().replace(b'"handout":"e', b'"handout":"f'))
    draft.files("demo")
    monkeypatch.setattr(cache, "software_fingerprint", lambda: "another NumPy")
    draft.files("demo")
    assert rebuilt == ["demo", "other", "demo", "demo"]
