"""What can be proved of a value or an op: sizes, strides, and effects on memory."""
