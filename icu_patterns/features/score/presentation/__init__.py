"""This feature's results as words, rows and figures."""
