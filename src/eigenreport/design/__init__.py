"""Who the rows are, and the models, shuffles and resamples that respect that."""
