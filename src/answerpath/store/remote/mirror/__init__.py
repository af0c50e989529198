"""The local executor on a server's graph. The server does what it can, and the rest is fetched on demand."""
