"""Forgetting: at once from the page, or with ten minutes to undo it from a chat."""
