from autograder.authoring.audit.typed_in import typed_values


def test_only_an_example_that_a_student_could_type_is_tried(tmp_path):
    (public := tmp_path / "public.py").write_text(
        "expect(student.a).to_look_like(np.zeros(2))\nexpect(student.b).to_look_like(EXAMPLE)"
    )
    changes = typed_values("a = b = [1, 2]", ["a", "b"], public)
    assert [change.after for change in changes] == ["a = np.zeros(2)"]
