"""The files that steps leave, and how each kind is written and read."""
