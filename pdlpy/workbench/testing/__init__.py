"""`test`: runs rules on MLIR files that say what should happen, and writes such files."""
