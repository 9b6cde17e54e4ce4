"""The few patterns that go with the outcome beyond the adjusters. Overview shows them."""
