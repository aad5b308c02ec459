"""Read assignments that were made for Otter or nbgrader, as they are."""
