"""Sums, and the random experiments that the course simulates."""
