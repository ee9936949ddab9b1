"""Finds and ranks the units that answer a search term.

For each site, `retrieval` gathers candidates, by name (`matching`) and by words (`retrievers`).
`scoring` turns them into hits, with the linear models of `ranking`. `ordering` then merges the
sites' hits, removes duplicates and cuts the list off, and `excerpts` picks the lines to preview.
"""
