"""The names, values and defined terms in a question."""
