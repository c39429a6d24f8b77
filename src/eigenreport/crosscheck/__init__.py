"""The diff against scikit-learn. Nothing else in a run depends on its numbers."""
