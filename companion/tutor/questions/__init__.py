"""The model writes questions from a document's sentences, and each is checked before anybody sees it."""
