"""The sentences, which are made from the records."""
