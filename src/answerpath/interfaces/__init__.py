"""Thin layers over `Workspace`."""
