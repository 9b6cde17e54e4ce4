"""What every feature builds on: settings, slots, bands, outcome rules and patterns."""
