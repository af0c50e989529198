"""A graph behind a SPARQL 1.1 endpoint."""
