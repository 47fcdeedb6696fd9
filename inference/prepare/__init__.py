"""Fetches, converts and chooses the built-in models: python -m inference.prepare."""
