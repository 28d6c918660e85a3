"""The built-ins on a sketch's ops, types, attributes and numbers."""
