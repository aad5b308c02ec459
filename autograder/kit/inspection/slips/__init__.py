"""Beginners' slips that show in the code. They are looked for only once a result is wrong."""
