"""Choosing, averaging and naming the rows."""
