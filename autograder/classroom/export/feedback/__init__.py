"""Feedback in the form that an LMS takes back."""
