"""A graph that stays in its database: plans compile to SPARQL or Cypher and run there."""
