"""Metrics, statistics and question sets."""
