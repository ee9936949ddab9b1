"""Directives that describe an object, such as `py:function`."""

import re

from docutils import nodes

from docpeek_processors.toolkit.documents.rst.model import Context, Directive, element

_OWNERS = ("class", "exception")
_PYTHON = {
    *_OWNERS,
    *"function method attribute property data decorator type classmethod staticmethod".split(),
    *"decoratormethod abstractmethod coroutinefunction coroutinemethod".split(),
}
_STANDARD = set("option cmdoption envvar confval describe object".split())
_SETTINGS = ("module", "currentmodule", "namespace", "namespace-push", "namespace-pop", "program")
_DOMAINS = ("py:", "c:", "cpp:", "js:")
_FACTS = ("type", "value", "default", "synopsis", "platform")


def is_object(directive: Directive) -> bool:
    """Any directive of a domain is taken for one."""
    name = directive.name
    is_known = name in _PYTHON or name in _STANDARD or name in _SETTINGS
    # In Sphinx's own domains, a long signature may start on the next line.
    has_signature = directive.arguments if name.startswith(_DOMAINS) else directive.has_opening
    return is_known or (":" in name and bool(has_signature))


def describe(directive: Directive) -> list[nodes.Node]:
    context = directive.context
    domain, _, role = directive.name.rpartition(":")
    facts: list[nodes.Node] = [
        element("p", nodes.Text(f"{key.title()}: "), *directive.inline(value))
        for key in _FACTS
        if (value := directive.options.get(key))
    ]
    if role in _SETTINGS:
        if role.endswith("module"):
            context.module = "" if directive.argument == "None" else directive.argument
        anchor = f"module-{context.module}" if role == "module" else ""
        return [element("div", anchor=anchor), *facts, *directive.body()]
    signatures = "\n".join(directive.arguments).replace("\\\n", "").split("\n")
    is_python = domain in ("", "py") and role in _PYTHON
    names = [
        _python_name(each, directive.options.get("module", context.module), context)
        if is_python
        else _name(each, domain, role)
        for each in signatures
    ]
    terms = []
    is_repeat = not {"noindex", "no-index"}.isdisjoint(directive.options)  # defined elsewhere
    for signature, name in zip(signatures, names, strict=True):
        anchor = re.sub(r"[^\w.:-]+", "-", name if domain or is_python else f"{role}-{name}")
        if anchor := "" if is_repeat else anchor.strip("-"):
            context.objects.setdefault(anchor, (name, role))
        terms.append(element("dt", nodes.Text(signature), anchor=anchor))
    outer = context.owner
    context.owner = names[0] if is_python and role in _OWNERS else outer
    body = element("dd", *facts, *directive.body())
    context.owner = outer
    return [element("dl", *terms, body, css="object")]


def _python_name(signature: str, module: str, context: Context) -> str:
    name = "".join(re.split(r"[(\[:=]", signature)[0].split()[-1:]).lstrip("@")
    if context.owner:
        return f"{context.owner}.{name.removeprefix(context.owner.rpartition('.')[2] + '.')}"
    return f"{module}.{name.removeprefix(f'{module}.')}" if module else name


def _name(signature: str, domain: str, role: str) -> str:
    if domain == "http":
        return f"{role.upper()} {signature}"
    if role.endswith("option"):
        return (re.findall(r"--[\w-]+", signature) or signature.split() or [""])[0]
    if domain in ("c", "cpp", "js"):  # the last word before the parameters, or a pointer's name
        head = re.split(r"\((?!\*)|[\[=]| : ", signature)[0]
        return "".join(re.findall(r"[\w$.:~]+", head)[-1:]) or signature
    return signature
