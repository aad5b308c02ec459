"""The models of the case studies, and their fits."""
