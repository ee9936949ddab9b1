"""Getting bytes: from the network, the disk and the cache, behind the guards."""
