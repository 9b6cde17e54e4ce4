"""Blocks as Word and PowerPoint files."""
