"""Judge a plot as its reader sees it."""
