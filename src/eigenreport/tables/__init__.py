"""A user's file becomes clean blocks of rows."""
