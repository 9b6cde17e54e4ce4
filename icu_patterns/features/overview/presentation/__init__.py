"""Typical courses as words, rows and figures."""
