"""Having a server work out expressions, wherever it means by them what the local store does."""
