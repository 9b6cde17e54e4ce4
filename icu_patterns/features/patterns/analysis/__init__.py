"""What this feature computes."""
