"""Which names a Python module or class may have, besides the definitions that griffe finds."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

from docpeek.plugin import Ancestry
from docpeek_processors.toolkit.python_classes import MEMBERLESS

_NAMESPACE = "docpeek"  # our key among an object's extras
_DYNAMIC_MODULE = re.compile(
    r"\b(globals|exec)\(|\bsys\.modules\[(\s*__name__|.*\]\s*=[^=])"
    r"|(?m:^[^\s#].*\b(locals|vars)\(\))|\b(locals|vars)\(\)(\[.*\]\s*=[^=]|\.update)"
    r"|\bglobal_enum\b|\._convert_\("
)
_DYNAMIC_CLASS = re.compile(r"\bsetattr\(|__(dict|setattr|getattr|getattribute|slots)__|\bvars\(")
_PLAIN_DECORATORS = {"dataclass", "final", "total_ordering", "deprecated", "runtime_checkable"}


class Scopes(griffe.Extension):
    """Looks at the source while griffe has it at hand."""

    def __init__(self) -> None:
        self.assigned: dict[str, set[str]] = {}  # by an owner's short name; "*" stands for any
        self._lines: list[str] = []
        self._is_stub = False

    def on_module_instance(self, *, node: Any, mod: griffe.Module, agent: Any, **_: Any) -> None:
        code: str = agent.code
        self._lines = code.split("\n")
        self._is_stub = str(mod.filepath).endswith(".pyi")  # it stands for code that was not read
        for owner, name in re.findall(r"(?m)^\s*(?:\w+\.)*(\w+)\.(\w+)\s*=[^=]", code):
            self.assigned.setdefault(owner, set()).add(name)
        for owner in re.findall(r"\bsetattr\(\s*(?:\w+\.)*(\w+)", code):
            self.assigned.setdefault(owner, set()).add("*")
        names = {*_bound(node), *re.findall(r"\w+", " ".join(re.findall(r"\bglobal (.*)", code)))}
        is_static = not (self._is_stub or _DYNAMIC_MODULE.search(code) or "__getattr__" in names)
        stars = [found for found in ast.walk(node) if _is_star(found)] if "import *" in code else []
        mod.extra[_NAMESPACE] = {
            "names": names,
            "is_static": is_static,
            "stars": [_star_target(star, mod) for star in stars],
        }

    def on_class_instance(self, *, node: Any, cls: griffe.Class, **_: Any) -> None:
        code = "\n".join(self._lines[node.lineno - 1 : node.end_lineno])
        decorators = {each.callable_path.rpartition(".")[2] for each in cls.decorators}
        is_plain = decorators <= _PLAIN_DECORATORS and not node.keywords
        cls.extra[_NAMESPACE] = {
            "names": {*_bound(node), *re.findall(r"\b(?:self|cls)\.(\w+)", code)},
            "is_static": is_plain and not (self._is_stub or _DYNAMIC_CLASS.search(code)),
        }

    def ancestry(self, item: griffe.Object) -> Ancestry:
        seen = item.extra[_NAMESPACE]
        names = seen.get("names", set()) | self.assigned.get(item.name, set())
        is_whole = seen.get("is_static", False) and "*" not in names
        bases: list[str] = []
        if isinstance(item, griffe.Class):
            bases = [path for base in item.bases if (path := _path(base, item)) not in MEMBERLESS]
        elif isinstance(item, griffe.Module):
            starred = [_seen_in(path, item) for path in seen.get("stars", ())]
            names = names.union(
                item.members, _neighbours(item), *(s.get("names", ()) for s in starred)
            )
            # A star import of a star import is not followed.
            is_whole = is_whole and all(s.get("is_static") and not s["stars"] for s in starred)
        return Ancestry(bases, is_whole, sorted(name for name in names if name[0] not in "_*"))


def _seen_in(path: str, importer: griffe.Module) -> dict[str, Any]:
    try:
        module = importer.modules_collection.get_member(path)
    except (KeyError, ValueError, griffe.GriffeError):
        return {}
    return module.extra[_NAMESPACE] if isinstance(module, griffe.Module) else {}


def _bound(scope: ast.AST) -> Iterator[str]:
    """The names that a scope's own statements bind."""
    waiting = list(ast.iter_child_nodes(scope))
    while waiting:
        match node := waiting.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
            case ast.alias():
                yield (node.asname or node.name).partition(".")[0].replace("*", "_")
            case ast.Name(ctx=ast.Store()):
                yield node.id
            case _:
                waiting += ast.iter_child_nodes(node)


def _is_star(node: ast.AST) -> bool:
    return isinstance(node, ast.ImportFrom) and node.names[0].name == "*"


def _star_target(node: Any, module: griffe.Module) -> str:
    package = module.path.split(".")[: None if module.is_init_module else -1]
    start = package[: len(package) - node.level + 1] if node.level else []
    return ".".join([*start, *filter(None, [node.module])])


def _path(base: str | griffe.Expr, heir: griffe.Class) -> str:
    """Where a base is defined, if that is in this package."""
    path = base if isinstance(base, str) else base.canonical_path
    try:
        found = heir.modules_collection.get_member(path)
        return str(found.final_target.path if found.is_alias else found.path)
    except (KeyError, ValueError, griffe.GriffeError):
        return path


def _neighbours(module: griffe.Module) -> list[str]:
    """What could be imported from a package's folder, whether or not it could be read."""
    if not (isinstance(module.filepath, Path) and module.is_init_module):
        return []
    names = (name.partition(".")[0] for name in os.listdir(module.filepath.parent))
    return [name for name in names if name.isidentifier()]
