"""What every layer speaks of. Nothing here reads a file or makes a request."""
