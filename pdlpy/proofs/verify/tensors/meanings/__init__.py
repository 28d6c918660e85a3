"""The meaning of each tensor op: the sizes of its result, and its element at an index."""
