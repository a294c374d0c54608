"""A model as text, tables, rules, pictures and code."""
