"""Programs that write the shipped dialect files. docs/dialects.md says when to run them."""
