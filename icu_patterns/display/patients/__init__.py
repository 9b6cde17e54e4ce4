"""The single patients behind a pattern. None of this goes into a report."""
