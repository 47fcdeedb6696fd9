"""The cards that a student writes, and decks that come from other programs or go to them."""
