"""The tree as a program: SQL and Python."""
