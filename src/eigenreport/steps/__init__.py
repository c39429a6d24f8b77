"""One module for each workflow rule. Its `run` takes the rule's named files and settings."""
