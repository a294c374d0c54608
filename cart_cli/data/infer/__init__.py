"""What each column is, and what it is for."""
