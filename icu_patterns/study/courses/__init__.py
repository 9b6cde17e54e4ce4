"""Typical courses: the few ways in which the patients' first days go."""
