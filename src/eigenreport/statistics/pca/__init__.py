"""Statistics of the principal components."""
