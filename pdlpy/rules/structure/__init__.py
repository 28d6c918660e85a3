"""The step from a rule's tests back to the ops that they describe, for any format to print."""
