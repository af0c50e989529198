"""Controlled experiments on how a language model reads a subgraph."""
