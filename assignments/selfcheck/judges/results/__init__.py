"""Judge values, and what the calls of a function without randomness do."""
