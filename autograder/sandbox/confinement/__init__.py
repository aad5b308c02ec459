"""What the operating system lets a student's process do."""
