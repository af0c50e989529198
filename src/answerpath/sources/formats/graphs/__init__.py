"""Graphs: RDF, and the property graphs that databases and libraries export."""
