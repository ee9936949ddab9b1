"""Checking a project's code against the packages that it can import."""
