"""For processors that read source code. It loads tree-sitter, so it is imported by itself."""

from docpeek.model.syntax import GarbledSource, parse, text_of

__all__ = ["GarbledSource", "parse", "text_of"]
