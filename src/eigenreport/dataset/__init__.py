"""Which rows and features take part, and why the others do not."""
