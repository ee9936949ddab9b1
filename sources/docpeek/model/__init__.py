"""The data types and text functions that every layer uses. None reads a file or the network."""
