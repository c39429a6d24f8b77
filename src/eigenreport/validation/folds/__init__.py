"""Running the folds of a cross-validation."""
