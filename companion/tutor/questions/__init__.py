"""The model writes questions from a document's paragraphs, and each is checked before anybody sees it."""
