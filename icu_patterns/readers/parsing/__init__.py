"""What names and cells mean: numbers, times, units and words."""
