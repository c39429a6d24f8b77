"""Drawings of the axes of either method."""
