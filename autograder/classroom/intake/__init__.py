"""Paths and downloads in, each student's notebooks out."""
