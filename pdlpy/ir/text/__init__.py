"""Finds the ops in a file's text, and prints a changed module by editing that text."""
