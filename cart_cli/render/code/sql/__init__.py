"""The tree as one SELECT."""
