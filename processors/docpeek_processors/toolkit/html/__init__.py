"""The one pipeline from HTML to Markdown. A format adds a `Dialect`, never a converter."""
