"""The `grader` of a handout, in the student's own kernel."""
