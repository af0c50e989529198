"""One reader for each format. Those of rows and columns give grids, which `tables` reads."""
