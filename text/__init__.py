"""What can be told from a text alone: its language, and its kind. No Django."""
