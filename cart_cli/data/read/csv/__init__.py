"""CSV: find the `layout`, `cut` the bytes into pieces, `check` their rows, and `parse` them."""
