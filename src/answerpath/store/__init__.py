"""Persistence and plan execution."""
