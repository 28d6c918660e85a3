"""What the built-in functions need in order to state themselves for the solver, as text."""
