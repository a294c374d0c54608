"""Training on Dask workers, for tables larger than memory. Only `--cluster` imports this."""
