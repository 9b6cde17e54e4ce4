"""Accounting for every table, column, patient and filled cell, once the cohort is known."""
