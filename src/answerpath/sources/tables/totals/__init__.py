"""Rows that are worked out from others. Read as things, they would be counted twice."""
