"""Turn a CSV file into a CART decision tree."""
