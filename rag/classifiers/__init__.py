"""The classifiers that answering uses. They need no Django, so that `companion train` can load them."""
