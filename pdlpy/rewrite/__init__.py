"""Plans, checks and commits rewrites, until none is left to make."""
