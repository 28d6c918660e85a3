"""The definitions that come with pdlpy, one file a dialect. Each is loaded on first use."""
