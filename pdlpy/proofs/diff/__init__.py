"""Compares what two sets of rules do: by proof, or by running both on IR."""
