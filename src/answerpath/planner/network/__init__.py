"""The network that reads a question and a schema together, for tables and for graphs."""
