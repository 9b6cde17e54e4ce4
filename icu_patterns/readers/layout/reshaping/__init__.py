"""Tables that are put into another shape before their layout is guessed."""
