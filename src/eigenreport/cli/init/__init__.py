"""`eigenreport init`: looking at a table, and writing its first config."""
