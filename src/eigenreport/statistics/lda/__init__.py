"""Tests of the classes and the discriminants."""
