"""The built-in model server: python -m inference.server."""
