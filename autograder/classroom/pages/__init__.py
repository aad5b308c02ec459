"""The pages that a results folder holds."""
