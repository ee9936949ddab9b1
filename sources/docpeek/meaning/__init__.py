"""Semantic search: the embedding model, and the scoring of texts by their meaning.

Its libraries are an optional extra, so these modules are imported only when they are needed.
"""
