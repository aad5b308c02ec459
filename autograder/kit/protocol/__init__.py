"""What checks may ask of a student's process, and the plain data that comes back."""
