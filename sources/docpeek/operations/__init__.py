"""The operations that every interface offers: queries, settings, the cache and indexes.

They block. `docpeek.api` makes the queries awaitable.
"""
