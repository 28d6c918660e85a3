"""Reads rule files: pdlpy's own pattern language, and through `importers` PDL and tuning specs."""
