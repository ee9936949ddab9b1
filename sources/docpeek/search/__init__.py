"""Finding what answers a term: names first, then words, then meaning."""
