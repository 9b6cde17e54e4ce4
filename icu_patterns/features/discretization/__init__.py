"""A variable's bands, and editing their cuts."""
