"""Spreadsheets: how each format records the look of its cells, and the text that a cell shows."""
