"""Drawings of how the classes differ and are told apart."""
