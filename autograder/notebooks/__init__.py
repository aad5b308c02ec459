"""A notebook's cells, and the answers within them."""
