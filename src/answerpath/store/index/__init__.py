"""The index: memory-mapped segments that can always be rebuilt from the data files."""
