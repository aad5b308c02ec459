"""Grade an assignment that was made for Otter or nbgrader, to the score that its own tool gives.

Those tools run every test in the student's kernel, where student code can read a hidden one and
print it later. So the run whose output is shown meets hidden cases only in throwaway copies. If a
test changes something there that a later one could notice, the scores come from a second run that
is just like the tool's, and nothing else leaves that run.
"""
