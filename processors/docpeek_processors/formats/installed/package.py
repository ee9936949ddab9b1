"""One distribution among the modules of its environment, and what each of its pages holds."""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from docpeek.plugin import Ancestry, Detection, Reader, urls
from docpeek_processors.formats.installed.namespace import Namespace
from docpeek_processors.formats.installed.symbols import Import, Symbol

_MEMBERLESS = {"object", "Generic", "typing.Generic", "ABC", "abc.ABC"}


def is_standard(module: str) -> bool:
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names or top == "typing_extensions"


class Package:
    """A module of its own is a page. So is each object that it takes from another distribution."""

    def __init__(self, site: Detection, reader: Reader) -> None:
        self.tops = site.details["modules"].split()
        paths = filter(None, site.details.get("folders", "").split("\n"))
        folders = [urls.from_path(Path(path)) for path in paths]
        homes = {self.tops[0]: site.root} if urls.is_local(site.root) else {}
        self.namespace = Namespace(folders, homes, reader)
        self._stand_ins = functools.cache(self._make_stand_ins)

    def owns(self, name: str) -> bool:
        return any(f"{name}.".startswith(f"{top}.") for top in self.tops)

    def find(self, name: str) -> Symbol | None:
        if not (self.owns(name) and all(map(str.isidentifier, name.split(".")))):
            return None
        holder, _, short = name.rpartition(".")
        if not (found := self.namespace.find(name)):
            return (module := self.namespace.module(holder)) and self.member(module, short)
        return found if self.is_on_its_page(found) else None

    def without_detours(self, name: str) -> str:
        """From the last module that it reaches by another name, as in `pylab.plt.plot`."""
        parts = name.split(".")
        for end in range(len(parts) - 1, 1, -1):
            found = self.find(".".join(parts[:end]))
            if found and found.role == "module" and found.name != parts[end - 1]:
                return ".".join([found.path, *parts[end:]]) if self.owns(found.path) else name
        return name

    def member(self, module: Symbol, name: str) -> Symbol | None:
        found = self.namespace.member(module, name)
        return found if found and self.is_on_its_page(found) else self._stand_ins(module).get(name)

    def definitions_in(self, module: Symbol) -> list[Symbol]:
        return [*module.definitions, *self._stand_ins(module).values()]

    def url_of(self, symbol: Symbol) -> str:
        outermost = symbol.path.removeprefix(symbol.module)[1:].partition(".")[0]
        is_whole_module = self.owns(symbol.module) or not outermost
        page = symbol.module if is_whole_module else f"{symbol.module}/{outermost}"
        return f"{quote(page)}#{symbol.path}"

    def page(self, path: str) -> list[tuple[Symbol, int]]:
        """Its symbols in order, each with its depth."""
        name, _, short = unquote(path).partition("/")
        if not (module := self.namespace.module(name)):
            return []
        return [
            each
            for top in (self.definitions_in(module) if short else [module])
            if short in ("", top.name)
            for each in self._with_members(top, 1)
        ]

    def ancestry(self, scope: Symbol) -> Ancestry:
        module = self.namespace.module(scope.module) or scope
        modules = (self.namespace.module(top) for top in self.tops if self.owns(scope.module))
        patchers = (each for each in (module, *modules) if each and scope.role == "class")
        patches = (name for each in patchers for name in each.patches.get(scope.name, ()))
        names = {*scope.bindings, *scope.other_names, *patches}
        is_whole = scope.is_static and "*" not in names
        if scope.role == "module":
            names.update(self.namespace.submodules(scope.path))
            for other in self.namespace.starred(scope):
                names.update([*other.bindings, *other.other_names] if other else ())
                is_whole = is_whole and bool(other and other.is_static)
        bases = (b.path if isinstance(b, Symbol) else b for b in self.namespace.bases(scope))
        return Ancestry(
            [base for base in bases if base not in _MEMBERLESS],
            is_whole,
            sorted(name for name in names if name[0] not in "_*"),
        )

    def _with_members(self, symbol: Symbol, depth: int) -> Iterator[tuple[Symbol, int]]:
        yield symbol, depth
        for inner in self.definitions_in(symbol):
            yield from self._with_members(inner, depth + 1)

    def is_on_its_page(self, symbol: Symbol) -> bool:
        """Most private names are not, nor is the second of two definitions."""
        current = self.namespace.module(symbol.module)
        for name in symbol.path.removeprefix(symbol.module).split(".")[1:]:
            current = current and current.definition(name)
        return current is symbol

    def _is_borrowed(self, way: Import) -> bool:
        """Whether it takes a name from another distribution."""
        is_foreign = not (self.owns(way.module) or is_standard(way.module))
        return bool(way.name) and is_foreign and not way.is_for_types

    def _make_stand_ins(self, module: Symbol) -> dict[str, Symbol]:
        """For what a module says that it exports, and whose definition cannot be shown."""
        is_front = module.path in self.tops and module.is_package and module.exports is None
        marked = (
            name
            for name, (way, *_) in module.bindings.items()
            if isinstance(way, Import)
            if way.is_export or (is_front and name[0] != "_" and self._is_borrowed(way))
        )
        stand_ins = {}
        for name in dict.fromkeys([*(module.exports or ()), *marked]):
            if module.definition(name):
                continue
            if (found := self.namespace.member(module, name)) and self.is_on_its_page(found):
                continue
            symbol = stand_ins[name] = Symbol(f"{module.path}.{name}", module.path, "data", [name])
            if isinstance(way := module.bindings.get(name, [None])[0], Import):
                symbol.role = "alias"
                symbol.signatures = [f"{name} = {way.module}.{way.name}".rstrip(".")]
        return stand_ins
