"""All the declarations that a TypeScript or JavaScript project can import."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from docpeek.plugin import Detection, Reader
from docpeek.plugin.apis import Lookup, Parameter, Symbol, TypeRef
from docpeek.plugin.code import Environment, Home, Substitutes
from docpeek_processors.languages.typescript.declarations import DeclarationReader
from docpeek_processors.languages.typescript.layout import File, Layout
from docpeek_processors.languages.typescript.modules import SPECIFIER, Modules
from docpeek_processors.languages.typescript.syntax import Source
from docpeek_processors.toolkit.syntax import parts_of
from docpeek_processors.toolkit.types_packages import import_name

_WRITTEN_OUT = re.compile(r"\{|\w*(Partial|Required|Omit|Pick|Prettify|Simplify)\w*<")


class ProjectModules(Modules, Environment):
    """The modules of a project's packages. Those that it imports may add to each other."""

    has_static_scope = True

    def __init__(
        self,
        site: Detection,
        reader: Reader,
        imports: Mapping[str, Sequence[str]],
        substitutes: Substitutes,
    ) -> None:
        self._substitutes = substitutes
        self._importer = functools.cache(
            lambda folder: File(Layout(folder, {"name": "."}, frozenset()), "")
        )
        self._unnamed = functools.cache(self._read_type)
        super().__init__(site, reader)
        found = (
            self._file_for(specifier, self._importer(Path(path).parent))
            for path, specifiers in imports.items()
            for specifier in dict.fromkeys(specifiers)
        )
        self._entries = {f"{each.package.folder}/{each.path}": each for each in found if each}

    def resolve_import(self, specifier: str, importer: str) -> str | None:
        file = self._files.get(importer) or self._importer(Path(importer).parent)
        return self._imported(specifier, file) or self._ambient.get(specifier)

    def home_of(self, symbol: Symbol) -> Home:
        file = self._files.get(self._symbols.get(symbol.module, symbol).module)
        if not file:
            return Home("")
        return Home(import_name(file.package.name), str(file.package.folder), file.path)

    def lacks_module(self, specifier: str, importer: str) -> bool:
        parts = SPECIFIER.fullmatch(specifier)
        package = self._package(parts[1], Path(importer).parent) if parts else None
        return bool(parts and package and package.withholds(parts[2] or ""))

    def may_have(self, scope: Symbol, name: str) -> bool:
        """Return whether every object has a member, or whether it is a private one."""
        return name in self.inherent_members or name[0] in "_#"

    def modules_with(self, name: str, near: Symbol) -> Iterator[Symbol]:
        return iter(list(self._symbols.values()))

    def is_record(self, kind: Symbol, lookup: Lookup) -> bool:
        return kind.kind in ("interface", "type", "property")

    def is_optional(self, parameter: Parameter, callee: Symbol) -> bool:
        """Return whether a parameter's type may be `void`, as a type parameter's may."""
        words = re.findall(r"[\w$]+", parameter.type.text if parameter.type else "")
        return "void" in words[-1:] or bool(words and re.fullmatch(r"T([A-Z]\w*)?|[A-Z]", words[0]))

    def unnamed(self, kind: TypeRef, user: Symbol) -> Symbol | None:
        if user.type is kind and user.members:
            return user
        is_written_out = kind.target == "&" or _WRITTEN_OUT.match(kind.text)
        return self._unnamed(kind.text, user) if is_written_out else None

    def _read_type(self, text: str, user: Symbol) -> Symbol | None:
        source = Source(f"type _<{', '.join(user.type_parameters) or '_'}> = {text}", "")
        if source.root.has_error:
            return None
        symbols = DeclarationReader(source, user.scope).symbols(parts_of(source.root)[0], "")
        return next(symbols, None)

    def _own_package(self, name: str, folder: Path) -> Layout | None:
        return None

    def _is_extended(self, package: Layout) -> bool:
        return True

    def _find_package(self, name: str, start: Path) -> Layout | None:
        if (copies := self._substitutes(name)) is None:
            return super()._find_package(name, start)
        return next((each._own for each in copies if isinstance(each, Modules)), None)
