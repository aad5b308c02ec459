"""Work in from a learning management system, and grades and feedback out to it."""
