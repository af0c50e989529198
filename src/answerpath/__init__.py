"""Answer questions over a knowledge graph or documents, with the path that proves each answer."""
