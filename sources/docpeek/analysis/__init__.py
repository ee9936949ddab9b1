"""Text analysis: turns pages and catalogues into the words, fields and tables that search uses.

Nothing here does any input or output.
"""
