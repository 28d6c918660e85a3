"""How often each op of a module runs."""
