"""`check`: finds the patterns that never match, are shadowed, tie or loop."""
