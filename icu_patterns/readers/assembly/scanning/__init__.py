"""The one pass over the tables, which gathers raw readings."""
