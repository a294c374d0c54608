"""Measures `cart` beside its peers. Run the modules from the top of a checkout."""
