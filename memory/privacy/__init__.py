"""What may leave a conversation. It is decided by where a text came from, never by its words."""
