"""The figures, drawn with Matplotlib from cached results."""
