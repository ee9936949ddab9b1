"""A crate's modules with their macros expanded, and the crates that it leads into."""

import functools
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from docpeek.plugin import Reader, checkpoint
from docpeek.plugin.apis import Span
from docpeek.plugin.packages import lazy
from docpeek_processors.languages.rust import attributes
from docpeek_processors.languages.rust.crates import Crate
from docpeek_processors.languages.rust.macros import Macro, tokens_of
from docpeek_processors.languages.rust.parsing import GLOB, Item, parse_code

_DEPTH_MAX = 200  # of macros within macros, and of modules within modules
# Characters that the macros of one module may make, and that each call counts as at least
_EXPANDED_MAX, _EXPANDED_MIN = 4_000_000, 400


class Target(NamedTuple):
    """What a path leads to: a module, an item in that, or a variant of the item."""

    module: "Module"
    item: Item | None = None
    variant: str = ""
    is_hidden: bool = False  # whether anything on the way is kept out of the documentation


class _Made(NamedTuple):
    """The items that a macro has made."""

    items: Sequence[Item]
    is_all: bool
    crate: Crate  # that defines the macro


class Module:
    """One module. Its file is parsed, and its macros are expanded, when it is first looked into."""

    def __init__(
        self, crates: "Crates", crate: Crate, parent: "Module | None", declared: Item
    ) -> None:
        self.crates, self.crate, self.parent, self._declared = crates, crate, parent, declared
        self.name: str = f"{parent.name}.{declared.name}" if parent else crate.name
        self.root: Module = parent.root if parent else self
        self.child = functools.cache(self._child)
        self._room = _EXPANDED_MAX
        # Its file; the folder of its submodules; and that which a `#[path]` in it starts from
        self.file, self.folder, self._base = self._place()

    @lazy
    def whole(self) -> Item:
        """Its declaration, together with its file's comment, attributes and items."""
        declared = self._declared
        if declared.children is not None:
            return declared
        if not (parsed := self.crate.parsed.get(self.file)):
            return declared._replace(children=(Item("error", declared.span),))
        doc = "\n\n".join(filter(None, [declared.doc, parsed.doc]))
        both = declared.attributes + parsed.attributes
        return declared._replace(
            span=parsed.span, doc=doc, attributes=both, children=parsed.children
        )

    @lazy
    def conditions(self) -> tuple[str, ...]:
        return self.parent.conditions + self.whole.conditions if self.parent else ()

    @lazy
    def deprecation(self) -> str | None:
        own = attributes.deprecation_in(self.whole.attributes)
        return self.parent.deprecation if own is None and self.parent else own

    @lazy
    def items(self) -> list[Item]:
        """All that it declares. A `call` among them could not be expanded."""
        return list(self.expanded(self.whole.children or ()))

    @lazy
    def named(self) -> Mapping[str, list[Item]]:
        """Its items by name: the public ones first, and then those that this machine builds."""
        named = defaultdict[str, list[Item]](list)
        for item in sorted(self.items, key=lambda each: (not each.is_public, not each.is_active)):
            named[item.name].append(item)
        return {item.name: named[item.name] for item in self.items if item.name}

    @lazy
    def globs(self) -> list[Item]:
        """Its imports of everything. Of those for several systems, only this machine's are read."""
        globs = self.named.get(GLOB, [])
        has_choice = any(each.conditions and each.is_active for each in globs)
        return [each for each in globs if each.is_active or not has_choice]

    @lazy
    def is_complete(self) -> bool:
        """Whether all its names are known. Of twins for several systems, only one is read."""
        namesakes = self.parent.named[self._declared.name] if self.parent else []
        twins = [each for each in namesakes if each.kind == "module"]
        differ = any(e.children or attributes.value_of(e.attributes, "path") for e in twins)
        is_garbled = any(item.kind in ("call", "error") for item in self.items)
        has_unread_globs = len(self.globs) < len(self.named.get(GLOB, ()))
        return not (is_garbled or has_unread_globs or (twins[1:] and differ))

    @lazy
    def exported_macros(self) -> dict[str, Target]:
        """The macros that `#[macro_export]` puts at this root of a crate, wherever they are."""
        crate, found = self.crate, dict[str, Target]()
        for file in dict.fromkeys(file for files in crate.macro_files.values() for file in files):
            for module in (
                self.holders_of(file) if "macro_export" in (crate.folder.text(file) or "") else ()
            ):
                for name, (item, *_) in module.named.items():
                    if is_at_root(item):
                        found.setdefault(name, Target(module, item, is_hidden=item.is_hidden))
        return found

    def expanded(self, items: Iterable[Item], makers: tuple[Crate, ...] = ()) -> Iterator[Item]:
        """Yield the items, and in place of each call what it makes.

        `makers` has the crate of each macro that has led to these items.
        """
        for item in items:
            checkpoint()
            if item.kind == "extern":
                made = _Made(item.children or (), True, self.crate)
            elif item.kind == "call" and len(makers) < _DEPTH_MAX and self._room > 0:
                made = self._made_by(item, makers[-1] if makers else self.crate)
            else:
                yield item
                continue
            shared = tuple(f"cfg({each})" for each in item.conditions)
            inner = (each._replace(attributes=shared + each.attributes) for each in made.items)
            yield from self.expanded(inner, (*makers, made.crate))
            yield from [item] * (not made.is_all)

    def holders_of(self, file: str) -> Iterator["Module"]:
        """Yield the modules at or below this one that are written in a file.

        Of another crate, those for other systems are passed over.
        """
        if self.file == file:
            yield self
        if self.file == file or not self.folder or file.startswith(f"{self.folder}/"):
            modules = (each for each in self.items if each.kind == "module")
            names = dict.fromkeys(e.name for e in modules if not self.crate.prefix or e.is_active)
            children = filter(None, map(self.child, names))
            yield from (each for child in children for each in child.holders_of(file))

    def _child(self, name: str) -> "Module | None":
        declared = next((each for each in self.named.get(name, ()) if each.kind == "module"), None)
        is_circle = self.name.count(".") > _DEPTH_MAX
        return (
            Module(self.crates, self.crate, self, declared) if declared and not is_circle else None
        )

    def _place(self) -> tuple[str, str, str]:
        parent, declared = self.parent, self._declared
        stated = attributes.value_of(declared.attributes, "path")
        if not parent:
            top = posixpath.dirname(self.crate.root_file)
            return self.crate.root_file, top, top
        above, name = (parent._base, stated) if stated else (parent.folder, declared.name)
        path = posixpath.normpath(posixpath.join(above, name))
        if declared.children is not None:
            return parent.file, path, path
        if stated:
            return path, posixpath.dirname(path), posixpath.dirname(path)
        is_beside = f"{name}.rs" in self.crate.folder.names_in(above)
        return (f"{path}.rs", path, above) if is_beside else (f"{path}/mod.rs", path, path)

    def _made_by(self, call: Item, maker: Crate) -> _Made:
        """Return what a call makes. It may have been written by a macro of the crate `maker`."""
        name, code = call.path[-1], call.arguments
        if not code or name == "compile_error":
            return _Made((), True, maker)
        if name == "include" and len(tokens_of(code.text)) == 1:
            stated = attributes.text_in(f"_ = {code.text}")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.file), stated))
            included = self.crate.parsed.get(path)
            self._room -= len(self.crate.folder.text(path) or "")
            return _Made((included and included.children) or (), bool(included), maker)
        crates = [each for each in (maker, self.crate) if each.macros_named(name)]
        # Another crate's macro mostly wraps plain items, and expanding it can take long.
        written = () if crates else parse_code(code).children or ()
        if written and all(each.kind != "error" for each in written):
            return _Made(written, False, maker)
        for crate in crates or self._crates_for(call):
            for macro in _nearest_first(crate.macros_named(name), call):
                if expansion := macro.expand(code):
                    self._room -= max(len(expansion.text), _EXPANDED_MIN)
                    return _Made(parse_code(expansion).children or (), True, crate)
        return _Made([each for each in written if each.kind != "error"], False, maker)

    def _crates_for(self, call: Item) -> list[Crate]:
        """Return the other crates whose macro a call may mean, by its path or by an import."""
        uses = (each for each in self.whole.children or () if each.name == call.path[0])
        names = [*call.path[:2], *(name for each in uses for name in each.path[:1])]
        roots = (self.crates.imported(self.crate, name) for name in dict.fromkeys(names))
        return [root.crate for root in roots if root]


def _nearest_first(macros: list[tuple[str, int, Macro]], call: Item) -> list[Macro]:
    """Return macros of one name, with the last before the call in its own file first."""
    file, line = call.span[:2]
    ranked = sorted(
        macros, key=lambda each: -each[1] - 1 if each[0] == file and each[1] < line else 0
    )
    return [macro for _, _, macro in ranked]


class Crates:
    """A crate and those that it leads into."""

    def __init__(self, folder: str, places: Mapping[str, str], reader: Reader) -> None:
        self._places, self._reader = places, reader  # see `imported`
        self._root = functools.cache(self._open)
        self.own = self._root(folder, "")
        # What `paths.member` has found, and what its look-up under way has tried
        self.found: dict[tuple[Module, str, bool, bool], Target] = {}
        self.tried: set[tuple[Module, str, bool, bool]] = set()

    def root_named(self, name: str) -> Module | None:
        """Return the crate whose modules' names start with a word."""
        if name == self.own.name:
            return self.own
        keys = (key for key in self._places if key.replace("-", "_").replace("/", "_") == name)
        return next((self._root(self._places[key], key) for key in keys), None)

    def imported(self, crate: Crate, name: str) -> Module | None:
        """Return the dependency that a crate's code means by a name, if it is on this machine.

        A place is known by its package, or as `USER/PACKAGE` where several versions are in use.
        """
        package = crate.dependencies.get(name) or name
        keys = (f"{crate.package}/{package}", package, package.replace("_", "-"))
        key = next((each for each in keys if each in self._places), "")
        return self._root(self._places[key], key) if key else None

    def _open(self, folder: str, key: str) -> Module:
        crate = Crate(folder, key, self._reader)
        start = Item("module", Span(crate.prefix + crate.root_file, 1, 1), is_public=True)
        return Module(self, crate, None, start)


def is_at_root(item: Item) -> bool:
    """Return whether an item is a macro that is exported, and so is not where it is written."""
    return item.kind == "macro" and item.is_public and item.heads[0].text.startswith("macro_rules")
