"""Sets of patterns, and the crisp search that several features share."""
