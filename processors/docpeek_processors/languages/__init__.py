"""The programming languages whose packages are read from their source."""
