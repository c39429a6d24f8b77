"""Running a rule's script, and keeping its results current."""
