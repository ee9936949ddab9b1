"""One module a format. None imports another."""
