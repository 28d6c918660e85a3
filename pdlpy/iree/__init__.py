"""Takes rules into a binary by running IREE's own tools, and tunes them by measuring."""
