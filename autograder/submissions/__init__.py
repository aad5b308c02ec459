"""A student's files and zips, and which assignment each notebook is."""
