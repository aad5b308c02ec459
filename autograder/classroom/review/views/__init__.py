"""The addresses of the review page."""
