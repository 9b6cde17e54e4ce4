"""What comes just before an event, which each patient has at a different time."""
