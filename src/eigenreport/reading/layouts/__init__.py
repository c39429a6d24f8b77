"""Where the table lies among a file's cells, and how it is turned so that each sample is a row."""
