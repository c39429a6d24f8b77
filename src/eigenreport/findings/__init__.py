"""One dataset's cached results, opened for the words, the figures and the report."""
