"""Run the cases of a live test on the student's own objects."""
