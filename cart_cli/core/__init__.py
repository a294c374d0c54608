"""Arrays to a tree. Knows no column names, files or terminals."""
