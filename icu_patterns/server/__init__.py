"""Launching the dashboard, signing in, and keeping browsers apart."""
