"""Programs that write the shipped dialect files. docs/architecture.md says when to run them."""
