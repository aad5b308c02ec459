"""Trusted: start a student's process, put questions to it, and hold it to its limits."""
