"""What each op is: its operands, types, attributes, traits, effects and syntax."""
