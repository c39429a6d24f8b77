"""Drawings of the table before either method."""
