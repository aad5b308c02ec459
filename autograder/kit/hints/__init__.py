"""Once an answer has failed, find the mistake behind it."""
