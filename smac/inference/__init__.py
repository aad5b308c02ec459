"""Estimates, tests and intervals."""
