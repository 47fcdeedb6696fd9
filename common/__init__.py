"""Plumbing that every part stands on: jobs, live updates, access checks and clean text."""
