"""The HTTP API and the server of the web page: a thin layer over `Workspace`."""
