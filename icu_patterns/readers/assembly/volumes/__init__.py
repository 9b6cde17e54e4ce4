"""Volumes, which cover a stretch of time and are added up."""
