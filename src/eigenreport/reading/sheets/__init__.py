"""Second tables, which describe the samples or the features."""
