"""What code, and never a model, decides about a person's safety and about being honest with them. See docs/care.md."""
