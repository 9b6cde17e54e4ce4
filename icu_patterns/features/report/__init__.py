"""The report, and the files that can be taken away."""
