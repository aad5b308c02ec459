"""Untrusted: runs beside the student's code, and describes it as plain data."""
