"""Links between sources."""
