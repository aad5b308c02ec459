"""Describe a Matplotlib figure by its data, however it was drawn."""
