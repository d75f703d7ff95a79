"""The rows that have been read, kept as Parquet, each counted once."""
