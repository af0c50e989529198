"""Questions about tables: a network writes a sketch of the query, which is compiled to a plan."""
