"""Opening files as tables of cells."""
