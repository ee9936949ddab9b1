"""What differs between two versions of a package or a site."""
