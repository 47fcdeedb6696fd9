"""The classifiers that memory uses. They need no Django, so that `companion train` can load them."""
