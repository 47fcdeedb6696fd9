"""A person's safety, and being honest with them, whichever chat model answers. See docs/care.md."""
