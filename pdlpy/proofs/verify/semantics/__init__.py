"""The values that ops compute, as formulas for z3. `table` leads from a definition to them."""
