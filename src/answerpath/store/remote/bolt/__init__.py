"""A property graph behind a Bolt server, asked in Cypher."""
