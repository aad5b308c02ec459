"""The staff's site: marking, students and their attempts.

To add a page, write a Flask blueprint with the helpers of `layout.py`, give it a template that
extends `layout.html`, and list it in `app.py`.
"""
