"""Patterns that predict the outcome: finding, confirming and testing them."""
