"""The results of the operations, each beside the code that renders it as Markdown or text."""
