"""The built-in processors, in one module or package for each format. None imports another."""
