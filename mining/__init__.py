"""Discretization and the pattern miners: plain libraries over arrays.

What is public has no leading underscore, and is in its module's `__all__` where there is one.
Docstrings give arrays with their axes, as in `bool[patient, slot]`.
"""
