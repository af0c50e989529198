"""Questions over documents: finding the passages, and reading them."""
