"""Index files and their exports. Users keep them across releases, so every format must open."""
