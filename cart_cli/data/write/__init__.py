"""What `predict` writes: the rows of its input, and the added columns."""
