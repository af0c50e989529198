"""Making a graph from documents with a language model: extract, route each mention, and normalise."""
