"""The mathematics: arrays in, dataclasses out, no files."""
