"""Maximal patterns, mined or built by hand."""
