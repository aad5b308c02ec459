"""What a results folder stores, and the grades that follow from it.

Attempts, results, marks and decisions are facts. `people` says who is who, `cases` gathers a
student's attempts, `counting` says which one counts, and `sheets` works out its scores. Every change
goes through `grades`.
"""
