"""The one normal form of a pattern, which the matcher, prover and explainer all read."""
