"""Checks, verdicts, and a check's view of the student's answers."""
