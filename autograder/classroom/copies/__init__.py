"""Pairs of students who share what is rare in their class. It is for staff, and changes no grade."""
