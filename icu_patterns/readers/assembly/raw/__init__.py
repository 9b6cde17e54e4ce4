"""The stores that a scan fills, and the clocks that their times follow."""
