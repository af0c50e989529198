"""Chains of moves over a graph: a search proposes them, and the network weighs them."""
