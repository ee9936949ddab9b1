"""Prints as JSON what the standard modules that are named on the command line contain.

This is a script for the project's interpreter, which may be as old as Python 3.7. It runs isolated,
so nothing but that interpreter's own library can be imported.
"""

from __future__ import annotations

import importlib
import inspect
import json
import re
import site
import sys
import warnings
from typing import Any

# Importing these opens a window or a browser, prints, or runs a program.
_NEVER = re.compile(r"(antigravity|this|idlelib|turtledemo|test|__\w+)(\.|$)|.*\.__main__$")
# What only some runs of a program have
_SET_LATER = {
    "sys": "ps1 ps2 last_exc last_type last_value last_traceback tracebacklimit frozen",
    "builtins": "WindowsError",
}
_FORWARDING = ("method", "super", "GenericAlias", "weakproxy", "ProxyType", "CallableProxyType")
_VALUE_MAX = 120
_DEFINED: dict[str, set[str]] = {}


def defined_in(module: Any) -> set[str]:
    """Return the names of the functions and classes in a module's source."""
    path = getattr(module, "__file__", None) or ""
    if path not in _DEFINED and path.endswith(".py"):
        with open(path, encoding="latin-1") as file:
            _DEFINED[path] = set(re.findall(r"(?m)^ *(?:async def|def|class) (\w+)", file.read()))
    return _DEFINED.get(path, set())


def home_of(value: Any) -> list[str] | None:
    """Return the module and the name under which a function's or a class's source is."""
    members = list(vars(value).values()) if inspect.isclass(value) else [value]
    specs = [each.__globals__.get("__spec__") for each in members if inspect.isfunction(each)]
    name = getattr(value, "__name__", None)
    for home in [getattr(value, "__module__", None), *(spec.name for spec in specs if spec)]:
        module = sys.modules.get(str(home))
        if name in defined_in(module) and getattr(module, str(name), None) is value:
            return [str(home), str(name)]
    return None


def shown(value: Any) -> str:
    """Return a value as code, if it is a short constant that is the same on every machine."""
    text = repr(value) if value is None or isinstance(value, (int, float, str, bytes)) else ""
    return text if len(text) <= _VALUE_MAX else ""


def parameters_of(function: Any) -> list[list[str]] | None:
    """Return each parameter's name, kind and default, if the function tells them."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError, AttributeError):
        return None
    return [
        [
            each.name,
            each.kind.name,
            "" if each.default is each.empty else shown(each.default) or "...",
        ]
        for each in parameters
    ]


def describe(value: Any, is_member: bool = False) -> dict[str, Any]:
    """Return what is known of a value, or where its source is."""
    if inspect.ismodule(value):
        return {"home": [getattr(value.__spec__, "name", value.__name__), ""]}
    is_class, is_function = inspect.isclass(value), inspect.isroutine(value)
    if (is_class or is_function) and not is_member and home_of(value):
        return {"home": home_of(value)}
    has_doc = is_class or is_function or inspect.isdatadescriptor(value)
    doc = value.__doc__ if has_doc and isinstance(value.__doc__, str) else ""
    if is_member and is_class:
        return {"kind": "value"}
    if is_class:
        own = {k: v for k, v in vars(value).items() if isinstance(k, str)}
        return {
            "kind": "class",
            "doc": doc,
            "parameters": parameters_of(value),
            "bases": [
                [base.__module__, base.__name__] for base in value.__bases__ if base is not object
            ],
            "members": {
                name: describe(each, True) for name, each in own.items() if name[:1] != "_"
            },
            "complete": not (value.__dictoffset__ or value.__name__ in _FORWARDING),
        }
    if is_function:
        function = value.__func__ if isinstance(value, (classmethod, staticmethod)) else value
        parameters = parameters_of(function)
        has_receiver = is_member and not (
            isinstance(value, staticmethod) or inspect.isbuiltin(value)
        )
        parameters = parameters[1:] if parameters and has_receiver else parameters
        is_static = is_member and (not has_receiver or "classmethod" in type(value).__name__)
        doc = function.__doc__ or ""
        return {"kind": "function", "doc": doc, "parameters": parameters, "is_static": is_static}
    # A string may be a path, or something else of this machine's.
    return {"kind": "value", "doc": doc, "value": "" if isinstance(value, str) else shown(value)}


def describe_module(name: str) -> dict[str, Any] | None:
    """Return a module's text and members, or None if this interpreter cannot import it."""
    try:
        module = None if _NEVER.match(name) else importlib.import_module(name)
    except Exception:  # noqa: BLE001 - a module for another system can fail in any way
        return None
    if not module:
        return None
    members = {short: value for short, value in vars(module).items() if short[:2] != "__"}
    return {
        "doc": module.__doc__ or "",
        "exports": list(module.__all__) if hasattr(module, "__all__") else None,
        "members": {short: describe(value) for short, value in members.items()},
        "other_names": _SET_LATER.get(name, "").split(),
        "complete": not hasattr(module, "__getattr__"),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for add_builtins in (site.setquit, site.setcopyright, site.sethelper):
        add_builtins()
    print("\n" + json.dumps({name: describe_module(name) for name in sys.argv[1:]}))
