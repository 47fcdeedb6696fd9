"""A tree of summaries, as in RAPTOR: of passages, then of those summaries, up to a document and its collection."""
