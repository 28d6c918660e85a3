"""Rule formats: pdlpy's language, MLIR's pdl dialect and IREE tuning specs."""
