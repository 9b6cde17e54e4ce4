"""The public databases, which need no guessing."""
