"""What a results folder stores, and the grades that follow from it.

Attempts, results, marks and decisions are facts. `counting` says which attempt counts, `sheets`
works out its scores, and every change goes through `grades.transaction`.
"""
