"""Parses the text of types, attributes and affine maps."""
