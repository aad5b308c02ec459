"""The one renderer of notebooks, cells and Markdown. Every page goes through it.

What it returns runs nothing, loads nothing and stays inside its own box, whoever wrote the input.
Its styles are in `templates/notebook.css`, and it writes no `style` attribute.
"""
