"""What a finding calls a symbol, and the object of the content ID by which to read it."""

import dataclasses

from docpeek.apis.by_export import local_name
from docpeek.apis.by_module import ModulePages
from docpeek.apis.check.library import SourceLibrary
from docpeek.apis.language import SourceLanguage
from docpeek.apis.pages import page_of_its_own
from docpeek.model.api import ITSELF, Symbol


def name_and_object(
    symbol: Symbol, library: SourceLibrary, language: SourceLanguage
) -> tuple[str, str]:
    """Return a symbol's usual name and its content ID's object, without listing its package."""
    if language.listed_by == "module":
        name = ModulePages(library.resolver, language.domain).locate(symbol)[0]
        is_listed = not any(part.startswith("_") for part in name.split("."))
        return name, name if is_listed or not symbol.span else f"./{page_of_its_own(symbol)}"
    home = library.environment.home_of(symbol)
    module = library.resolver.module(symbol.module)
    whole = module and library.resolver.member(module, ITSELF)  # it goes by the module's name
    parts = local_name(symbol).split(".")
    parts = parts[bool(whole and whole.name == parts[0]) :]
    name = ".".join(filter(None, [home.module or home.package, *parts]))
    if not (symbol.span and symbol.signatures):  # a module, whose page lists its exports
        return name, home.module or home.package
    at_home = dataclasses.replace(symbol, span=symbol.span._replace(file=home.file))
    return name, f"./{page_of_its_own(at_home)}"
