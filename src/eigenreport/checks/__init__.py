"""What looks wrong in a table, and the cure."""
