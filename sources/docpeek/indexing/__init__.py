"""Builds, exports and imports indexes: whole sites stored for full-text search and offline use."""
