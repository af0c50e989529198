"""The `Graph` protocol over an index: names, schema, plans and evidence."""
