"""Model clients, and the built-in model server."""
