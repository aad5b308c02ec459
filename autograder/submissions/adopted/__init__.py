"""Read a submission against an assignment that was made for Otter or nbgrader."""
