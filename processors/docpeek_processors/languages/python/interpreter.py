"""Asking a Python interpreter about its standard modules, many of which are compiled."""

import contextvars
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from docpeek.plugin import ProcessorInavailability, Reader, urls
from docpeek.plugin.apis import (
    Alias,
    Base,
    Binding,
    LazyMapping,
    Parameter,
    ParameterKind,
    Reference,
    Signature,
    Symbol,
    definition_in,
    write_call,
)

Description = Mapping[str, Any]  # as `describing.py` prints it

_SECONDS = 25
_STARS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


class Interpreter:
    """An interpreter that lies outside the project. Without a path, it knows nothing."""

    def __init__(self, path: str, reader: Reader) -> None:
        self._path, self._reader = path, reader
        self._known: dict[str, Description | None] = {}
        self._prepared: dict[str, Callable[[], dict[str, Any]]] = {}

    def describe(self, module: str) -> Description | None:
        """Return what a standard module contains, or None if the interpreter lacks it."""
        if module not in self._known:
            self._known |= self._prepared.pop(module, lambda: self._answers([module]))()
        return self._known.get(module)

    def prepare(self, modules: Sequence[str]) -> None:
        """Begin to ask about several modules in one run, which goes on beside other work."""
        if not (modules := [name for name in modules if name not in self._known]):
            return
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        answers = pool.submit(contextvars.copy_context().run, self._answers, modules)
        pool.shutdown(wait=False)
        self._prepared = dict.fromkeys(modules, answers.result)

    def _answers(self, modules: Sequence[str]) -> dict[str, Any]:
        if not self._path:
            return {}
        return self._reader.remember(f"described {modules}", lambda r: self._ask(modules, r))

    def _ask(self, modules: Sequence[str], reader: Reader) -> dict[str, Any]:
        import subprocess
        import tempfile

        reader.names_in(urls.from_path(Path(self._path).parent))  # so that an upgrade is noticed
        script = Path(__file__).with_name("describing.py")
        command = [self._path, "-I", "-S", "-B", str(script), *modules]
        try:
            # Some modules read their settings from the working folder.
            with tempfile.TemporaryDirectory(prefix="docpeek-") as empty:
                done = subprocess.run(
                    command, cwd=empty, input=b"", capture_output=True, timeout=_SECONDS, check=True
                )
            return dict(json.loads(done.stdout.rstrip().rpartition(b"\n")[2]))
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            message = (
                f"{self._path} did not describe its standard modules ({type(error).__name__}), "
                "so only their source was read. Check that it runs."
            )
            reader.skip(ProcessorInavailability(message, reader.root, "processor-failed"))
            return dict.fromkeys(modules)


def with_description(module: Symbol, found: Description) -> Symbol:
    """Return a module with all that it has when it runs. What its source defines stays as it is."""
    described, exports = found["members"], found["exports"]

    def member(name: str) -> Binding:
        bound, each = module.members.get(name), described.get(name)
        defined = definition_in(bound)
        # A variable may only be the source's way to make a class, or to stand in for a function.
        is_better = each and (not defined or (defined.is_value and each.get("kind") != "value"))
        return bound if bound and not is_better else _binding(name, each, (module.name,), bound)

    members = LazyMapping([*module.members, *described], member)
    getter = definition_in(members.get("__getattr__"))
    return replace(
        module,
        doc=module.doc or inspect.cleandoc(found["doc"]),
        members=members,
        exports=None if exports is None else tuple(exports),
        has_more_exports=False,
        other_names=module.other_names.union(found["other_names"]),
        wildcard_imports=(),
        complete=found["complete"] or bool(getter and getter.complete),
        is_unread=False,
    )


def _binding(
    name: str, found: Description, scope: tuple[str, ...], bound: Binding | None = None
) -> Binding:
    """Return a described member. `bound` is what the source has under its name."""
    if home := found.get("home"):
        export = bound.export if isinstance(bound, Alias) else "implied" if home[1] else ""
        alias = Alias(Reference(home[1], scope, home[0]), export=export)
        return bound if bound and home == [scope[0], name] else alias
    kind, is_member, parameters = found["kind"], len(scope) > 1, found.get("parameters")
    call = write_call(name, list(map(_parameter, parameters or ())))
    if parameters is None:  # its text then mostly starts with them
        call = Signature(f"{name}(...)")
    if kind == "class":
        heads = [Signature(f"class {name}"), *[call] * (parameters is not None)]
    elif kind == "function":
        kind, heads = "method" if is_member else kind, [call._replace(text=f"def {call.text}")]
    else:
        kind = "attribute" if is_member else "data"
        heads = [Signature(f"{name} = {found['value']}" if found.get("value") else name)]
    inner = found.get("members", {}).items()
    return Symbol(
        name,
        kind,
        scope,
        visibility="private" if name.startswith("_") else "public",
        signatures=tuple(heads),
        doc=inspect.cleandoc(found.get("doc", "")),
        members={short: _binding(short, each, (*scope, name)) for short, each in inner},
        bases=tuple(Base(Reference(short, scope, home)) for home, short in found.get("bases", ())),
        complete=found.get("complete", False),
        is_static=found.get("is_static", False),
    )


def _parameter(described: Sequence[str]) -> Parameter:
    name, kind, default = described
    text = _STARS.get(kind, "") + name + f"={default}" * bool(default)
    return Parameter(
        name, text, ParameterKind[kind], not (default or kind in _STARS), None, default
    )
