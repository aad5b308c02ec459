"""Judge a random function by its distribution."""
