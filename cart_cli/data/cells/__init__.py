"""What one cell means. The modules named `*_text` need only the standard library."""
