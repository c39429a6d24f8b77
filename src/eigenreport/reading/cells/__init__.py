"""What cells hold: numbers, words, levels and gaps."""
