"""The embedding model. Its libraries are an optional extra, and are imported only when needed."""
