"""Fuzzy patterns and rules, from organ system down to variable."""
