"""What was done to the values, in words."""

SCALED = {
    "standard": "standardized",
    "none": "centred, unscaled",
    "minmax": "range-scaled",
    "pareto": "Pareto-scaled",
}
