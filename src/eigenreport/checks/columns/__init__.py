"""Checks for columns that measure nothing."""
