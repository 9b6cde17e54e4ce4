"""The user's work: a study's state, the plain functions that change it, and where it is kept."""
