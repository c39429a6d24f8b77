"""Checks of the values, their gaps and their transforms."""
