"""`tune`: finds the fastest values of a pattern file's parameters, shape by shape."""
