"""A points score: a card of a few items, and a table from total points to risk."""
