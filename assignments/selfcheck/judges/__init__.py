"""Trusted: the verbs of `expect`. They see plain data only."""
