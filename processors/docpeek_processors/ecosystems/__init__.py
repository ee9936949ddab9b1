"""The built-in ecosystems. Each finds a package's version, its files and its site."""
