"""The Overview: typical courses, key findings, and the discretization with the highest Q."""
