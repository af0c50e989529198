"""Expressions, groups, order and tables, worked out on whole columns at a time."""
