"""Checks of the rows and their labels."""
