"""A fitted model: using it on new rows, and keeping it in a file."""
