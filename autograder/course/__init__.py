"""A course on disk: its assignments, their masters and their checks."""
