"""Clinical definitions: named formulas that become variables, filters and outcomes."""
