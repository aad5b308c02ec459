"""The copy of `public.py` that students get, with numbers in place of reference functions."""
