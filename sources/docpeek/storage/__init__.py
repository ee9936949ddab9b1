"""Index files, which users keep across releases. Each format has a codec; all go on opening."""
