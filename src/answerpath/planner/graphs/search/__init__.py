"""Proposing plans, by growing them along the edges that the graph offers."""
