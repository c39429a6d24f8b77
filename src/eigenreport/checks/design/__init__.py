"""Checks for structure among the rows that the config does not state."""
