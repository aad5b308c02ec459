"""What a results folder stores, and the grades that follow from it.

Attempts, results, marks and decisions are facts. `people` says who is who, `counting` says which
of a student's attempts counts, and `sheets` works out its scores. Every change goes through `grades`.
"""
