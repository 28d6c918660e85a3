"""What can be concluded from a rule's tests, beyond what `rule.graph` reads in them."""
