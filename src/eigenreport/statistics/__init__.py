"""The tests and tables that go with the two methods."""
