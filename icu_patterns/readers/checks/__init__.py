"""Checks on a guessed layout, from the values. One that fails has the files read again, or asks."""
