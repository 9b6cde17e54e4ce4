"""Sentences, cards, figures, tables and blocks that several features share."""
