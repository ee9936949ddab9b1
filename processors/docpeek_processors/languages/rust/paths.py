"""Where the paths in a crate's code lead. Imports are followed as rustc follows them."""

from collections.abc import Iterator, Sequence

from docpeek_processors.languages.rust.modules import Module, Target, is_at_root
from docpeek_processors.languages.rust.parsing import GLOB, Item

STANDARD = ("std", "core", "alloc")
TYPES = ("struct", "enum", "union", "trait", "type")


def resolve(
    module: Module,
    path: Sequence[str],
    *,
    is_prefix: bool = False,
    is_public: bool = False,
) -> Target | None:
    """Return what a path means in a module. A prefix is something that `::` may follow."""
    head, *rest = path or ["self"]
    last = {"is_prefix": is_prefix, "is_public": is_public}
    way = {"is_prefix": True, "is_public": False} if rest else last
    if not head:
        head, *rest = rest
        found = _outside(module, head, way if rest else last)
    elif head in ("crate", "self", "super"):
        found = member(Target(module), head, **way)
    else:
        found = member(Target(module), head, **way) or _outside(module, head, way)
    for place, name in enumerate(rest, 1):
        found = found and member(found, name, **(last if place == len(rest) else way))
    return found


def member(owner: Target, name: str, *, is_prefix: bool, is_public: bool) -> Target | None:
    """Return what a module or an enum has under a name."""
    module = owner.module
    if owner.item:
        return owner._replace(variant=name) if name in public_names(owner)[0] else None
    if name in ("crate", "self", "super"):
        return Target({"crate": module.root, "super": module.parent}.get(name) or module)
    known, tried = module.crates.found, module.crates.tried
    if (key := (module, name, is_prefix, is_public)) in known or key in tried:
        return known.get(key)
    is_first = not tried
    tried.add(key)
    try:
        candidates = filter(None, _candidates(module, name, is_prefix, is_public))
        for found in candidates:
            if not (is_prefix and found.item and (found.variant or found.item.kind not in TYPES)):
                return known.setdefault(key, found)
        return None
    finally:
        if is_first:
            tried.clear()


def public_names(owner: Target, seen: set[Module] | None = None) -> tuple[dict[str, Item], bool]:
    """Return what gives each public name of a module or an enum, and whether those are all."""
    module, seen = owner.module, set() if seen is None else seen
    if owner.item:
        return {
            each.name: each for each in owner.item.children or () if each.kind == "variant"
        }, True
    if module in seen:
        return {}, True
    seen.add(module)
    firsts = (items[0] for name, items in module.named.items() if name != GLOB)
    names = {each.name: each for each in firsts if each.is_public and not is_at_root(each)}
    if module is module.root:
        names |= {name: each.item for name, each in module.exported_macros.items() if each.item}
    is_complete = module.is_complete
    for glob in (each for each in module.globs if each.is_public):
        source = resolve(module, glob.path, is_prefix=True)
        taken, is_whole = public_names(source, seen) if source else ({}, False)
        names |= {name: each for name, each in taken.items() if name not in names}
        is_complete &= is_whole
    return names, is_complete


def _outside(module: Module, name: str, way: dict[str, bool]) -> Target | None:
    """Return a dependency, or else something at the crate's root, as the 2015 edition means."""
    if dependency := module.crates.imported(module.crate, name):
        return Target(dependency)
    return None if name in STANDARD else member(Target(module.root), name, **way)


def _candidates(
    module: Module, name: str, is_prefix: bool, is_public: bool
) -> Iterator[Target | None]:
    """Yield what a name may mean in a module. A function goes before a module of its name."""
    way = {"is_prefix": is_prefix, "is_public": is_public}
    if name.endswith("!") and module is module.root:
        yield module.exported_macros.get(name)
    own = [*module.named.get(name, ()), *module.named.get(name[:-1], ()) * name.endswith("!")]
    own.sort(key=lambda each: (not each.is_public, (each.kind == "module") != is_prefix))
    for item in (*own, *module.globs):
        if (is_public and not item.is_public) or is_at_root(item):
            continue
        if item.name == GLOB:
            source = resolve(module, item.path, is_prefix=True)
            found = source and member(source, name, **way)
        elif item.kind == "use":
            path = (*item.path[:-1], item.path[-1] + "!" * name.endswith("!"))
            found = resolve(module, path, **way)
        elif item.name != name:
            continue
        else:
            inner = module.child(name) if item.kind == "module" else None
            found = Target(inner) if inner else Target(module, item)
        is_hidden = found and (item.is_hidden or (found.item and found.item.is_hidden))
        yield found._replace(is_hidden=True) if found and is_hidden else found
