"""A Python package's definitions, as griffe reads them from its source."""

import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import griffe

from docpeek.plugin import ProcessorInavailability, checkpoint, some_of
from docpeek_processors.toolkit.python_scopes import Scopes

_TESTS = ("tests", "test", "conftest")
_CODE = (".py", ".pyi", ".pyc", ".so", ".pyd")
_VALUE_MAX = 120


class Definition(NamedTuple):
    name: str
    role: str
    depth: int
    signature: str
    docstring: str
    ancestry: tuple[Any, ...] | None = None  # of a module or a class


class _AsTypeCheckersSeeIt(griffe.Extension):
    """Keeps what griffe sets aside: a stub's bare overloads, and names under TYPE_CHECKING."""

    def on_members(self, *, obj: griffe.Object, **_: Any) -> None:
        if isinstance(obj, griffe.Module | griffe.Class):
            for name, overloads in list(obj.overloads.items()):
                if overloads and name not in obj.members:
                    obj.set_member(name, overloads[0])
                    overloads[0].overloads = list(overloads)
            for member in obj.members.values():
                member.runtime = True


class _Interruptible(griffe.Extension):
    def on_instance(self, **_: Any) -> None:
        checkpoint()


def read_package(
    root: str, modules: list[str], folders: list[str], warn: Callable[[str, str], None]
) -> dict[str, Any]:
    """The definitions by module, and the other names under which each can be imported."""
    logging.getLogger("griffe").setLevel(logging.CRITICAL)
    scopes = Scopes()
    loader = griffe.GriffeLoader(
        search_paths=folders,
        allow_inspection=False,
        store_source=False,
        extensions=griffe.load_extensions(_AsTypeCheckersSeeIt(), _Interruptible(), scopes),
    )
    packages, unread = [], []
    for name in modules:
        try:
            packages.append(loader.load(name, try_relative_path=False))
        except (ImportError, griffe.GriffeError):
            unread.append(name)
    loader.resolve_aliases(implicit=True, external=False)
    found = [
        m for package in packages if isinstance(package, griffe.Module) for m in _modules(package)
    ]
    if not found:
        raise ProcessorInavailability(
            f"{root} has no Python source or stubs to read. Give its documentation's URL.", root
        )
    if unread := [*unread, *_unread(found)]:
        warn(
            "unread-files",
            f"These modules of {root} are compiled, do not parse or are in no package, and were "
            f"not searched: {some_of(unread)}. Read their files, or the package's site.",
        )
    aliases: dict[str, list[str]] = {}
    for module in found:
        for original, alias in _aliases(module):
            aliases.setdefault(original, []).append(alias)
    definitions = {
        module.path: [tuple(d) for d in _definitions(module, 1, scopes)] for module in found
    }
    return {"modules": definitions, "aliases": aliases}


def _modules(module: griffe.Module) -> Iterator[griffe.Module]:
    yield module
    for member in module.members.values():
        if isinstance(member, griffe.Module) and member.name not in _TESTS:
            yield from _modules(member)


def _unread(modules: list[griffe.Module]) -> Iterator[str]:
    """The modules that lie in the packages' folders, and that griffe passed over."""
    read = {module.path for module in modules}
    for package in modules:
        if not (isinstance(package.filepath, Path) and package.is_init_module):
            continue
        for path in sorted(package.filepath.parent.iterdir()):
            name = path.name.partition(".")[0]
            is_code = path.suffix in _CODE or (path.is_dir() and any(path.glob("*.py")))
            is_public = name.isidentifier() and name[:2] != "__" and name not in _TESTS
            if is_code and is_public and f"{package.path}.{name}" not in read:
                read.add(f"{package.path}.{name}")
                yield f"{package.path}.{name}"


def _aliases(module: griffe.Module) -> Iterator[tuple[str, str]]:
    """(original, alias) for what the module re-exports, and for what its classes inherit."""
    exports = set(_exports(module))
    for member in module.members.values():
        checkpoint()
        if isinstance(member, griffe.Alias) and not _is_export(member, module, exports):
            continue
        target = _target(member)
        if target is None or isinstance(target, griffe.Module):
            continue
        yield from ([(target.path, member.path)] if member.is_alias else [])
        if isinstance(target, griffe.Class):
            for inner_name, inner in target.all_members.items():
                original, alias = _target(inner), f"{member.path}.{inner_name}"
                if (
                    original is not None
                    and original.path != alias
                    and not re.match("_(?!_.*__$)", inner_name)
                ):
                    yield original.path, alias


def _is_export(alias: griffe.Alias, module: griffe.Module, exports: set[str]) -> bool:
    if module.exports is not None:
        return alias.name in exports
    return not alias.name.startswith("_") and (module.is_init_module or alias.wildcard_imported)


def _target(member: griffe.Object | griffe.Alias) -> griffe.Object | None:
    try:
        return member.final_target if isinstance(member, griffe.Alias) else member
    except (griffe.AliasResolutionError, griffe.CyclicAliasError):
        return None  # it comes from another distribution


def _definitions(item: griffe.Object, depth: int, scopes: Scopes) -> Iterator[Definition]:
    checkpoint()
    docstring = item.docstring.value if item.docstring else ""
    ancestry = tuple(scopes.ancestry(item)) if item.is_module or item.is_class else None
    yield Definition(item.path, _role(item), depth, _signature(item), docstring, ancestry)
    if isinstance(item, griffe.Function):
        return
    exports = dict.fromkeys(_exports(item))
    for name, member in item.members.items():
        if isinstance(member, griffe.Alias) and name in exports and _target(member) is None:
            yield Definition(member.path, "alias", depth + 1, f"{name} = {member.target_path}", "")
        if isinstance(member, griffe.Alias | griffe.Module):
            continue
        is_special = name.endswith("__") and isinstance(member, griffe.Function)
        # A private class may hold what public ones inherit.
        if not name.startswith("_") or is_special or member.docstring or member.is_class:
            yield from _definitions(member, depth + 1, scopes)
    for name in (name for name in exports if name not in item.members):
        yield Definition(f"{item.path}.{name}", "data", depth + 1, name, "")  # made at run time


def _exports(item: griffe.Object) -> list[str]:
    return [name for name in item.exports or () if isinstance(name, str)]


def _role(item: griffe.Object) -> str:
    in_class = item.parent is not None and item.parent.is_class
    if isinstance(item, griffe.Function):
        return "method" if in_class else "function"
    if isinstance(item, griffe.Attribute):
        return "property" if "property" in item.labels else "attribute" if in_class else "data"
    return str(item.kind.value).removesuffix(" alias")


def _signature(item: griffe.Object) -> str:
    if isinstance(item, griffe.Function):
        return "\n".join(_function(overload) for overload in item.overloads or [item])
    if isinstance(item, griffe.Class):
        bases = f"({', '.join(map(str, item.bases))})" if item.bases else ""
        start = item.members.get("__init__")
        constructor = (
            f"\n{item.name}({_parameters(start, skip=1)})"
            if isinstance(start, griffe.Function)
            else ""
        )
        return f"class {item.name}{bases}{constructor}"
    if isinstance(item, griffe.Attribute | griffe.TypeAlias):
        annotation = getattr(item, "annotation", None)
        value = " ".join(str(item.value).split()) if item.value is not None else ""
        is_shown = value and len(value) <= _VALUE_MAX and item.labels != {"instance-attribute"}
        return (
            item.name
            + (f": {annotation}" if annotation else "")
            + (f" = {value}" if is_shown else "")
        )
    return ""


def _function(function: griffe.Function) -> str:
    keyword = "async def" if "async" in function.labels else "def"
    returns = f" -> {function.returns}" if function.returns else ""
    return " ".join(f"{keyword} {function.name}({_parameters(function)}){returns}".split())


def _parameters(function: griffe.Function, skip: int = 0) -> str:
    kinds = griffe.ParameterKind
    parts: list[str] = []
    previous = None
    for parameter in list(function.parameters)[skip:]:
        kind = parameter.kind
        if previous is kinds.positional_only and kind is not previous:
            parts.append("/")
        if kind is kinds.keyword_only and previous not in (kind, kinds.var_positional):
            parts.append("*")
        stars = "*" if kind is kinds.var_positional else "**" if kind is kinds.var_keyword else ""
        text = (
            stars + parameter.name + (f": {parameter.annotation}" if parameter.annotation else "")
        )
        if parameter.default is not None and not stars:
            text += f"{' = ' if parameter.annotation else '='}{parameter.default}"
        parts.append(" ".join(text.split()))
        previous = kind
    return ", ".join([*parts, "/"] if previous is kinds.positional_only else parts)
