"""Untrusted: the student's process, and the template that it is forked from."""
