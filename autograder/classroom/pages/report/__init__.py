"""The class report: what to teach again."""
