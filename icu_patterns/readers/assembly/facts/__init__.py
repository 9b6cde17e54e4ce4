"""What holds for a whole stay: its traits, its outcomes and its end."""
