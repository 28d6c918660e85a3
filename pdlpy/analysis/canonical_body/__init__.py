"""What is inside an op's regions, as a canonical key: the same for all spellings."""
