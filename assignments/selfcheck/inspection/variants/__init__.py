"""The student's own code with a small change. One that passes a check shows where the slip is."""
