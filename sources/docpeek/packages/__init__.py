"""From a package name to the documentation of the version in use."""
