"""What the student's process needs for Otter's and nbgrader's tests."""
