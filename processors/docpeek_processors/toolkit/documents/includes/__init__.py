"""Filling in what one document includes of other files."""
