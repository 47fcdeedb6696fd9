"""Ways in for other programs, in protocols that are not ours."""
