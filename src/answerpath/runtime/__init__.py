"""Spreading work over processes, threads and a cluster."""
