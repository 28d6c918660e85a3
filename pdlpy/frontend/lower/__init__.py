"""Lowers the syntax tree to rules, checking names and sorts on the way."""
