"""This feature's widgets."""
