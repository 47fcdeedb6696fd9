"""Checks sentences against their sources."""
