"""Documents are read as a person sees them."""
