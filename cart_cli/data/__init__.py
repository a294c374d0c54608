"""CSV text to cells, cells to a schema, and both to arrays."""
