"""The house style, labels and panels."""
