"""Choosing and coding the features."""
