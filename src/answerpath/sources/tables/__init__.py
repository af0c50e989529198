"""From a grid to facts: its shape, the identity of its rows, and its values."""
