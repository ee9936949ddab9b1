"""The settings of the user and of the project."""
