"""What `explain`, `coverage` and `suggest` report of a run."""
