"""From planned tables to cleaned readings, traits and outcomes."""
