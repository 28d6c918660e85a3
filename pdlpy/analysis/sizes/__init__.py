"""Proves bounds and divisors of dynamic sizes, by following the ops that compute them."""
