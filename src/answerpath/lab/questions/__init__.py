"""A study's questions, each with its gold chain and its subgraph."""
