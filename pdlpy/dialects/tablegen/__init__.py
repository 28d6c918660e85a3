"""Translates MLIR's op definitions (ODS), as `llvm-tblgen --dump-json` prints them."""
