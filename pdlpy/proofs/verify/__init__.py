"""`verify`: proves that a rewrite keeps the meaning of the program, or shows where it does not."""
