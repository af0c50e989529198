"""Fitting the search to a workspace's examples."""
