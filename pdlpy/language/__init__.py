"""pdlpy's own pattern language: its syntax tree, parsing, lowering to rules, and printing."""
