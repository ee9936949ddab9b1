"""The results of the operations, and their forms as JSON, Markdown and text."""
