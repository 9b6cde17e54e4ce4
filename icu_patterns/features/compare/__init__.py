"""Ranking discretizations by Q, and how sure that is."""
