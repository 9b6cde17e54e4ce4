"""Two runs, or two subgroups, side by side."""
