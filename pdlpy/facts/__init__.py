"""What an op means: contractions, size bounds, memory layout and purity."""
