"""Saved findings, and saving, opening and closing a study."""
