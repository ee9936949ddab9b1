"""The folders of docpeek's cache, settings and data, and writing a file in them atomically."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return _folder("XDG_CACHE_HOME", "user_cache_path")


def config_folder() -> Path:
    return _folder("XDG_CONFIG_HOME", "user_config_path")


def data_folder() -> Path:
    return _folder("XDG_DATA_HOME", "user_data_path")


def _folder(variable: str, default: str) -> Path:
    """Return docpeek's folder under an XDG variable, or else under the platform's default.

    `default` names a function of platformdirs, which is imported only when it is needed.
    """
    # Read here because platformdirs ignores these variables on Windows.
    if os.path.isabs(base := os.environ.get(variable, "")):
        return Path(base, "docpeek")
    import platformdirs

    return Path(getattr(platformdirs, default)("docpeek", appauthor=False))


def write_atomically(path: Path, *chunks: bytes) -> None:
    """Replace a file, so that readers see the old or the new one even if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(chunks)
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
