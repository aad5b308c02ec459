"""The part of the audit that runs inside a notebook. It imports nothing else of the grader."""
