"""What the review keeps in memory, so that no page or mark has to read the whole class."""
