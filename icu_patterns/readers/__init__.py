"""From files to a cohort, in the order that data flow."""
