"""What the course staff state for a term: due times, penalties and groups."""
