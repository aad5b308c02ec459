"""`smac audit`: grade slightly changed answers, to find the holes in the checks."""
