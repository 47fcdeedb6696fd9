"""Finding the memories and earlier messages that a reply is given."""
