"""Results as JSON, Markdown and text."""
