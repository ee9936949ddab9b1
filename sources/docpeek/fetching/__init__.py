"""Reading files from the network, the disk and the cache, within the operator's policy."""
