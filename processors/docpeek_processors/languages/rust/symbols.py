"""Making symbols of a module's items. A type gets its methods from each `impl`, wherever it is."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from docpeek.plugin import some_of
from docpeek.plugin.apis import (
    Alias,
    Base,
    Binding,
    LazyMapping,
    Reference,
    Signature,
    Symbol,
    overloaded,
)
from docpeek_processors.languages.rust import attributes
from docpeek_processors.languages.rust.crates import MARKERS
from docpeek_processors.languages.rust.modules import Module, Target
from docpeek_processors.languages.rust.parsing import GLOB, Item, path_in
from docpeek_processors.languages.rust.paths import STANDARD, TYPES, member, public_names, resolve

# The methods of the standard traits that most types have, and that say nothing about the type
_COMMON = {
    "Clone": "clone clone_from",
    "Debug": "fmt",
    "Display": "fmt",
    "Drop": "drop",
    "Hash": "hash hash_slice",
    "Ord": "cmp max min clamp",
    "PartialEq": "eq ne",
    "PartialOrd": "partial_cmp lt le gt ge",
}
# Other standard traits, with the methods that an `impl` or a `derive` need not write out
_PROVIDED = {
    **_COMMON,
    **dict.fromkeys([*MARKERS, *"AsMut AsRef Borrow BorrowMut Deref DerefMut From".split()], ""),
    **dict.fromkeys(
        "FromIterator FromStr Future Index IndexMut Into IntoIterator TryFrom".split(), ""
    ),
    "Default": "default",
    "Error": "source description cause provide",
}
_TRAITS_MAX = 30  # in a type's list


class Placed(NamedTuple):
    """An item, with the module and any `impl` that it is written in."""

    module: Module
    item: Item
    impl: Item | None = None


def module_symbol(module: Module) -> Symbol:
    """Return a module. A member is made when it is first wanted, since that reads other files."""
    whole = module.whole
    offered, is_complete = public_names(Target(module))
    names: dict[str, Item] = {}
    for name, item in offered.items():
        # One import gives a function and a macro of the same name.
        may_be_macro = item.kind == "use" and name.islower()
        both = (name, f"{name}!") if may_be_macro else ()
        names |= dict.fromkeys([each for each in both if _meaning(module, each)] or [name], item)
    # An exported macro is shown where it is written, though its path is the crate's.
    names |= {
        n: items[0] for n, items in module.named.items() if n[-1] == "!" and items[0].is_public
    }
    private = [name for name in module.named if name not in names and name != GLOB]
    keyword = "crate" if not module.parent else "pub mod" if whole.is_public else "mod"
    symbol = _symbol(Placed(module, whole), (), ())
    return replace(
        symbol,
        doc=symbol.doc * whole.is_public,  # which is for the crate's own authors otherwise
        name=module.name,
        signatures=(Signature(f"{keyword} {module.name.replace('.', '::')}"),),
        members=LazyMapping(names, lambda name: _binding(module, name, names[name])),
        locals=LazyMapping(private, lambda name: _binding(module, name, module.named[name][0])),
        complete=is_complete and not any(map(_may_make_items, module.items)),
        is_package=True,
        is_unread=any(item.kind == "error" for item in module.items),
    )


def _may_make_items(item: Item) -> bool:
    """Return whether a procedural macro may add to an item, or put others beside it."""
    derived = (path_in(each)[-1:] for each in attributes.named(item.attributes, "derive"))
    is_known = all(name in _PROVIDED for path in derived for name in path)
    return not is_known or any(map(attributes.may_make_items, item.attributes))


def _meaning(module: Module, name: str, *, is_public: bool = True) -> Target | None:
    return member(Target(module), name, is_prefix=False, is_public=is_public)


def _binding(module: Module, name: str, item: Item) -> Binding:
    """Return a module's own item, or the way to where it is defined."""
    is_own_macro = item.kind == "macro" and item in module.named.get(name, ())
    found = (
        Target(module, item) if is_own_macro else _meaning(module, name, is_public=item.is_public)
    )
    if not found:
        head = Signature(f"pub use {'::'.join(item.path).lstrip(':')}")
        doc = f"{item.doc}\n\nIts definition is not on this machine.".lstrip()
        stand_in = item._replace(kind="alias", name=name, doc=doc, heads=(head,))
        return _symbol(Placed(module, stand_in), (module.name,), ())
    if found.module is not module or not found.item or found.item.name != name or found.variant:
        is_listed_anyway = not found.item and found.module.root is module.crates.own
        return Alias(_reference(found, module), export="" if is_listed_anyway else "implied")
    if found.item.kind in TYPES:
        return _type(module, found.item)
    return _symbol(Placed(module, found.item), (module.name,), ())


def _reference(target: Target, user: Module) -> Reference:
    names = filter(None, [target.item and target.item.name, target.variant])
    return Reference(".".join(names), (user.name,), target.module.name)


def _symbol(
    placed: Placed, scope: tuple[str, ...], conditions: Sequence[str], **more: Any
) -> Symbol:
    """Return an item's symbol. `conditions` are those of the type that holds it."""
    module, item, impl = placed
    own = (*conditions, *module.conditions, *(impl.conditions if impl else ()), *item.conditions)
    summary, _, rest = _with_includes(item, module).partition("\n\n")
    is_method = item.kind == "function" and len(scope) > 1
    notes = [attributes.requirement(own)]
    if impl and re.search(
        r"\w: (?!\?Sized[,>])| for |\w<(?!('?\w{1,2}(, )?)+>)", head := impl.heads[0].text
    ):
        notes.append(f"In `{head}`.")
    # Without a text of its own, a trait's method gets that of the trait.
    said = " ".join(filter(None, notes)) if summary or not (impl and impl.traits) else ""
    texts = [summary, rest, said] if "```" in summary else [summary, said, rest]
    is_minor = item.is_hidden or (impl and (impl.is_hidden or (impl.traits and not summary)))
    fields = tuple((each.name, each.doc) for each in item.children or () if each.doc)
    notice = attributes.deprecation_in(item.attributes + (impl.attributes if impl else ()))
    first = item.heads[0] if item.heads else Signature("")
    return Symbol(
        item.name,
        "method" if is_method else item.kind,
        scope,
        item.span,
        "private" if not item.is_public else "internal" if is_minor else "public",
        (first._replace(notes=fields),) if item.kind == "variant" else item.heads,
        "\n\n".join(filter(None, texts)),
        deprecation=module.deprecation if notice is None else notice,
        is_static=is_method and not re.search(r"\([^,()]*\bself\b", first.text),
        type=first.returns if item.kind in ("constant", "variable", "field") else None,
        **more,
    )


def _with_includes(item: Item, module: Module) -> str:
    """Return an item's text with the documents that it includes from within its crate."""

    def included(found: re.Match[str]) -> str:
        file = item.span.file.removeprefix(module.crate.prefix)
        path = posixpath.normpath(posixpath.join(posixpath.dirname(file), found[1]))
        is_visible = not re.search(r"(^|/)\.|^/", path)
        return (is_visible and module.crate.folder.text(path)) or ""

    return re.sub(f"{attributes.INCLUDE}(.*)", included, item.doc)


def _type(module: Module, item: Item) -> Symbol:
    """Return a struct, an enum, a trait or a type alias, with all that its values have."""
    called = dict.fromkeys([item.name, *module.crate.other_names_of(item.name)])
    near = {id(e.item): e for n in called for e in _impls_near(module, n) if n in e.item.path[-1:]}
    impls = [each for each in near.values() if _is_for(each, item) and _is_offered(each)]
    derived = [path_in(each) for each in attributes.named(item.attributes, "derive")]
    traits = [(module, path) for path in (*item.traits, *derived) if path]
    traits += ((each.module, path) for each in impls for path in each.item.traits)
    is_trait = item.kind == "trait"
    traits += () if is_trait else _extension_traits(module, {path[-1] for _, path in traits})
    own = (
        each._replace(is_public=each.is_public or is_trait)
        for each in module.expanded(item.children or ())
    )
    parts = [*(Placed(module, each) for each in own), *(p for each in impls for p in _parts(each))]
    # The members of what it renames or dereferences to are its own too.
    others = [(module, item.path)] * (item.kind == "type")
    others += ((p.module, p.item.path) for p in parts if p.item.name == "Target" and p.impl)
    found = {(home, path): _other_type(home, path, module) for home, path in (*traits, *others)}
    unknown = {"".join(path[-1:]) for (_, path), target in found.items() if not target}
    bases = dict.fromkeys(
        _reference(each, module) for each in found.values() if each and each.item is not item
    )
    scope, conditions = (module.name, item.name), (*module.conditions, *item.conditions)
    members = _members(
        [each for each in parts if each.item.name and each.item.is_public], scope, conditions
    )
    files = module.crate.files_with_impls(item.name)
    provided = (name for each in unknown for name in _PROVIDED.get(each, "").split())
    places = item.heads[0].text.count(",") + 1 if item.children is None else 0  # of a tuple
    symbol = _symbol(
        Placed(module, item),
        scope[:1],
        (),
        members=members,
        bases=tuple(map(Base, bases)),
        other_names=frozenset([*provided, *map(str, range(places))]),
        complete=unknown <= _PROVIDED.keys()
        and all(any(module.root.holders_of(f)) for f in files if module.crate.prefix)
        and all(each.item.kind not in ("call", "error") for each in parts)
        and not any(map(_may_make_items, [item, *(each.item for each in impls)]))
        and not any(_may_hide_impl(each, item.name) for each in _modules_near(module, item.name)),
    )
    names = [f"`{name}`" for name in sorted({path[-1] for _, path in traits if not is_trait})]
    listed = f"\n\nImplements {some_of(names, _TRAITS_MAX)}." * bool(names)
    return replace(symbol, doc=(symbol.doc + listed).lstrip())


def _members(
    parts: list[Placed], scope: tuple[str, ...], conditions: Sequence[str]
) -> dict[str, Symbol]:
    """Return a type's members. Namesakes from several `impl` blocks are shown as overloads."""
    named = defaultdict[str, list[Placed]](list)
    for each in parts:
        named[each.item.name].append(each)
    members = {}
    for name, namesakes in named.items():

        def rank(each: Placed) -> tuple[bool, bool]:
            is_active = each.item.is_active and (not each.impl or each.impl.is_active)
            return bool(each.impl and each.impl.traits), not is_active

        best = min(map(rank, namesakes))
        symbols = [_symbol(each, scope, conditions) for each in namesakes if rank(each) == best]
        symbols.sort(key=lambda each: each.is_value)  # a method goes before a field
        members[name] = overloaded(list(map(_as_overload, symbols))) if symbols[1:] else symbols[0]
    return members


def _as_overload(symbol: Symbol) -> Symbol:
    signatures = tuple(each._replace(doc=symbol.doc) for each in symbol.signatures)
    return replace(symbol, doc="", signatures=signatures)


def _parts(impl: Placed) -> Iterator[Placed]:
    """Yield the members of an `impl`. Those of a common trait are left out unless documented."""
    trait = "".join(path[-1] for path in impl.item.traits)
    for each in impl.module.expanded(impl.item.children or ()):
        if each.doc or trait not in _COMMON:
            yield Placed(
                impl.module, each._replace(is_public=each.is_public or bool(trait)), impl.item
            )


def _modules_near(module: Module, name: str, *, is_blanket: bool = False) -> Iterable[Module]:
    """Return the modules that may have an `impl` for a type, or for any type with a trait."""
    files = module.crate.files_with_impls(name, is_blanket=is_blanket)
    return dict.fromkeys(
        [module, *(each for file in files for each in module.root.holders_of(file))]
    )


def _impls_near(module: Module, name: str, *, is_blanket: bool = False) -> Iterator[Placed]:
    for other in _modules_near(module, name, is_blanket=is_blanket):
        impls = (each for each in other.items if each.kind == "impl")
        yield from (
            Placed(other, each) for each in impls if (each.bounds is not None) == is_blanket
        )


def _is_for(impl: Placed, item: Item) -> bool:
    """Return whether an `impl` is for a type, perhaps by an alias, and not for a namesake."""
    found = resolve(impl.module, impl.item.path, is_prefix=True)
    if found and found.item and found.item.kind == "type" and found.item is not item:
        found = resolve(found.module, found.item.path, is_prefix=True) if found.item.path else None
    return bool(found and found.item is item)


def _is_offered(impl: Placed) -> bool:
    """Return whether users can call what an `impl` gives. They cannot if its trait is private."""
    found = (resolve(impl.module, p, is_prefix=True) for p in impl.item.traits)
    return all(each.item.is_public for each in found if each and each.item)


def _may_hide_impl(module: Module, name: str) -> bool:
    """Return whether a module has code about a type that was not understood."""
    calls = (each.arguments.text for each in module.items if each.arguments)
    return any(each.kind == "error" for each in module.items) or any(name in each for each in calls)


def _extension_traits(module: Module, traits: set[str]) -> list[tuple[Module, tuple[str, ...]]]:
    """Return the crate's traits that every type with some traits has, as `AsyncReadExt` is had."""
    impls = (
        each
        for name in sorted(traits - MARKERS | {""})
        for each in _impls_near(module, name, is_blanket=True)
    )
    fitting = (each for each in impls if (each.item.bounds or set()) - MARKERS <= traits)
    fitting = (each for each in fitting if _is_offered(each))
    return list(dict.fromkeys((each.module, path) for each in fitting for path in each.item.traits))


def _other_type(home: Module, path: tuple[str, ...], user: Module) -> Target | None:
    """Return a trait or a type that gives its members. The standard library's are not read."""
    found = resolve(home, path, is_prefix=True) if path else None
    is_standard = found and found.module.root.name in STANDARD and user.root.name not in STANDARD
    return found if found and found.item and not is_standard else None
