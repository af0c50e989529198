"""The command line: a thin layer over `Workspace`, with one module for each command."""
