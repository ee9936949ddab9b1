"""A crate as a tree of symbols: its public paths, and how users write them."""

import functools
from collections.abc import Iterator

from docpeek.plugin import Detection, ProcessorInavailability, Reader
from docpeek.plugin.apis import Contents, Doc, Origin, SourceTree, Symbol
from docpeek_processors.languages.rust.comments import read_comment
from docpeek_processors.languages.rust.crates import FOREIGN
from docpeek_processors.languages.rust.modules import Crates, Module, Target
from docpeek_processors.languages.rust.paths import STANDARD, member, public_names
from docpeek_processors.languages.rust.symbols import module_symbol
from docpeek_processors.toolkit.source_files import read_places, warn_of_garbled


class CrateTree(SourceTree):
    """A crate, and those that it takes names from. A module goes by its path, with dots."""

    notes_title = "Fields"
    has_closed_types = True
    # The standard library gives these to every type that meets some condition.
    inherent_members = """
        borrow borrow_mut clone_into from into into_future into_iter to_owned to_string try_from
        try_into type_id
        """.split()

    def __init__(self, site: Detection, reader: Reader) -> None:
        self._site, self._reader = site, reader
        self._crates = Crates(site.details["folder"], read_places(site), reader)
        self._own, self.roots = self._crates.own, [self._crates.own.name]
        self._module = functools.cache(self._find_module)
        self._public = functools.cache(self._walk)
        self._symbols: dict[Module, Symbol] = {}

    def modules(self) -> dict[str, str]:
        """Return the public modules. Another crate that is offered whole is not gone into."""
        self._own.crate.parsed.parse_ahead(self._own.crate.sources)
        found, waiting = dict[str, str](), [(self._own.name, self._own)]
        for path, module in waiting:
            is_known = module.name in found.values()
            found[path] = module.name
            for name in () if is_known else public_names(Target(module))[0]:
                inner = not name.isupper() and self._public(f"{path}.{name}", is_prefix=True)
                if inner and not inner.item and inner.module.parent:
                    waiting.append((f"{path}.{name}", inner.module))
        return found

    def read_module(self, module: str) -> Symbol | None:
        if (found := self._module(module)) and found not in self._symbols:
            self._symbols[found] = module_symbol(found)
        return self._symbols[found] if found else None

    def read_doc(self, text: str) -> Doc:
        return read_comment(text)

    def files(self) -> list[str]:
        crate = self._own.crate
        return crate.sources + [f for f in crate.folder.files(".rs") if f.startswith("examples/")]

    def text(self, file: str) -> str | None:
        root, path = self._holder(file)
        return root.crate.folder.text(path) if root and path.endswith(".rs") else None

    def module_in(self, file: str) -> Symbol | None:
        root, path = self._holder(file)
        holder = next(root.holders_of(path), None) if root else None
        return self.read_module(holder.name) if holder else None

    def origin(self, module: str) -> Origin:
        if (crate := module.partition(".")[0]) == self._own.name:
            return "own"
        return "standard" if crate in STANDARD and self._own.name not in STANDARD else "dependency"

    def is_internal(self, name: str) -> bool:
        found = self._public(name, is_prefix=False)
        return ".prelude." in name or bool(found and found.is_hidden)

    def can_import(self, name: str) -> bool:
        if self._public(name, is_prefix=False):
            return True
        above, _, short = name.rpartition(".")  # of something whose definition is missing
        owner = self._public(above, is_prefix=True)
        return bool(owner and not owner.item and short in public_names(owner)[0])

    def spell(self, name: str) -> str:
        return name.replace(".", "::")

    def full_names(self, name: str) -> Iterator[str]:
        """Yield a macro's name, and what a name may mean after a `use` of its first part."""
        crate, head = self._own.crate, name.partition(".")[0]
        yield f"{name}!" if head == crate.name else f"{crate.name}.{name}!"
        for file in (
            crate.declaring_files.get(head, ()) if "." in name or not name.islower() else ()
        ):
            path = crate.usual_module(file)
            yield from (".".join([crate.name, *path[:end], name]) for end in range(len(path) + 1))

    def report(self, contents: Contents) -> None:
        crate = self._own.crate
        if crate.folder.text(crate.root_file) is None:
            raise ProcessorInavailability(
                f"{self._site.root} has no library: its {crate.root_file} is missing or cannot be "
                "read. A program has no API. If it is a library, fetch it again.",
                self._site.root,
            )
        own = (module for module in self._symbols if module.root is self._own)
        garbled = {module.file for module in own if self._symbols[module].is_unread}
        warn_of_garbled(garbled, self._site, self._reader)

    def _holder(self, file: str) -> tuple[Module | None, str]:
        """Return the crate of a span's file, and the path within that."""
        name, _, path = file.rpartition(FOREIGN)
        return self._crates.root_named(name or self._own.name), path

    def _find_module(self, name: str) -> Module | None:
        above, _, short = name.rpartition(".")
        if not above:
            return self._crates.root_named(short)
        return parent.child(short) if (parent := self._module(above)) else None

    def _walk(self, name: str, *, is_prefix: bool) -> Target | None:
        """Return what a public path leads to. For a member, that is its type."""
        above, _, short = name.rpartition(".")
        if not above:
            return Target(self._own) if short == self._own.name else None
        if not (owner := self._public(above, is_prefix=True)) or owner.item:
            return owner
        found = member(owner, short, is_prefix=is_prefix, is_public=True)
        return found._replace(is_hidden=True) if found and owner.is_hidden else found
