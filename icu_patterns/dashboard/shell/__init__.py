"""What surrounds the pages: whose tab this is, which study it shows, and the frame."""
