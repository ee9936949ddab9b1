"""reStructuredText: docutils parses it, and it reaches the Markdown writer as HTML."""
