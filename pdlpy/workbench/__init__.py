"""Tools for the authors of rules: tracing, bisecting, testing, and the language server."""
