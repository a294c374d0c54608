"""A schema and a tree together: training, validation, metrics and storage."""
