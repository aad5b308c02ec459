"""Paths and downloads in, stored attempts out. Which of them counts is decided elsewhere."""
