"""Measures search and answers on an admin's own questions."""
