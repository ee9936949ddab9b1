"""Whole sites kept on disk, for full-text search and for use offline."""
