"""Semantic search: the embedding model, and the scoring of texts by their meaning.

Its libraries are slow to import and lack wheels for some systems, so these modules are imported
only when they are needed.
"""
