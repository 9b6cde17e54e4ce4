"""Loading files, and describing the cohort."""
