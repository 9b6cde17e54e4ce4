"""Passes over the raw readings that drop, move or pair some of them before cleaning."""
