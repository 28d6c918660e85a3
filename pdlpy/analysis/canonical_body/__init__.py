"""What is inside an op's regions, as a value that is the same for all spellings."""
