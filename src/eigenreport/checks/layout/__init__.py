"""Checks of how a table lies in its file."""
