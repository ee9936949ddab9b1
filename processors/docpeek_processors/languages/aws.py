"""A service of AWS as boto3 offers it, read from botocore's description of the service.

The service is a module, whose functions are the client's methods. What they take and return are
classes in `shapes`, though in a program each is a dictionary.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from docpeek.plugin import DamagedData, Detection, Reader, urls
from docpeek.plugin.apis import (
    Alias,
    Binding,
    Doc,
    Parameter,
    ParameterKind,
    Reference,
    Signature,
    SourceLanguage,
    SourceTree,
    Span,
    Symbol,
    TypeRef,
    read_type,
    write_call,
)
from docpeek_processors.toolkit.doc_tags import html_as_markdown

_OPERATIONS = "operations"  # the module that defines them, and the shapes
_SCALARS = {
    **dict.fromkeys(("integer", "long"), "int"),
    **dict.fromkeys(("double", "float"), "float"),
    "blob": "bytes",
    "boolean": "bool",
    "timestamp": "datetime",
}
# An item of the table in which botocore has the methods whose names follow no rule
_RENAMED = r"""\(\s*['"](\w+)['"],\s*['"]_['"],?\s*\): \(?\s*['"](\w+)['"]"""
_CHOICES_MAX = 12  # of an enumeration that a signature spells out
_DEPTH_MAX = 4  # of lists and maps within each other


class Service(SourceTree):
    """The operations and shapes of one service."""

    def __init__(self, site: Detection, reader: Reader) -> None:
        self.roots = [root := site.project.replace("-", "_")]
        path = Path(site.details["file"])
        self._file, self._url = "/".join(path.parts[-5:]), urls.from_path(path)
        file = reader.outside().index(self._url)
        self._text = file.text if file else ""
        code = reader.outside().get(urls.from_path(path.parents[3] / "__init__.py"))
        self._renamed = dict(re.findall(_RENAMED, code.text if code else ""))
        try:
            data = json.loads(self._text)
            self._shapes: Mapping[str, Any] = data["shapes"]
            self._spans = self._find_spans()
            members: dict[str, Binding] = {
                each.name: each for each in map(self._operation, data["operations"].values())
            }
            exports = {name: Alias(Reference(name, (root,), _OPERATIONS)) for name in members}
            members |= {name: self._shape(name) for name in self._shapes if self._is_named(name)}
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedData(self._url, f"it describes no service ({error!r})") from error
        doc, span = data.get("documentation", ""), Span(self._file, 1, self._text.count("\n"))
        service = Symbol(self.roots[0], "module", (), span, doc=doc, members=exports)
        self._modules = {
            root: replace(service, exports=tuple(exports)),
            _OPERATIONS: Symbol(_OPERATIONS, "module", members=members),
        }

    def modules(self) -> dict[str, str]:
        return {root: root for root in self.roots}

    def read_module(self, module: str) -> Symbol | None:
        return self._modules.get(module)

    def read_doc(self, text: str) -> Doc:
        return Doc(html_as_markdown(text, "https://docs.aws.amazon.com/") if text else [])

    def text(self, file: str) -> str:
        return self._text

    def _find_spans(self) -> dict[tuple[bool, str], Span]:
        """Return where each operation and each shape is, by whether it is a shape and its name."""
        spans, name, first, is_shape = {}, "", 0, False
        for number, line in enumerate(self._text.split("\n"), 1):
            is_shape |= line.startswith('  "shapes"')
            if line.startswith('    "'):
                name, first = line.split('"')[1], number
            if line.startswith(('    "', "    }")):
                spans[is_shape, name] = Span(self._file, first, number)
        return spans

    def _operation(self, operation: Mapping[str, Any]) -> Symbol:
        name, takes = self._method_name(operation["name"]), operation.get("input", {}).get("shape")
        given = self._shapes[takes].get("members", {}) if takes else {}
        parameters = sorted((self._key(takes, key) for key in given), key=lambda p: not p.required)
        returns = read_type(self._type(operation["output"]) if "output" in operation else "dict")
        head = Signature(
            f"{write_call(name, parameters).text} -> {returns.text}",
            tuple(parameters),
            returns,
            notes=tuple((each.name, self._doc(given[each.name])) for each in parameters),
        )
        errors = ", ".join(f"<code>{each['shape']}</code>" for each in operation.get("errors", ()))
        return Symbol(
            name,
            "function",
            (_OPERATIONS,),
            self._spans.get((False, operation["name"])),
            signatures=(head,),
            doc=operation.get("documentation", "")
            + f"<p>It may raise {errors}.</p>" * bool(errors),
            deprecation=_deprecation(operation),
            type=returns,  # so that an extract has the keys of the response
        )

    def _method_name(self, operation: str) -> str:
        """Return the name of an operation's method, as `list_objects_v2` is of `ListObjectsV2`."""
        plural = re.sub(r"([A-Z]{2,})s$", lambda found: f"{found[1].capitalize()}s", operation)
        usual = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", plural).lower()
        return str(self._renamed.get(operation, usual))

    def _is_named(self, name: str) -> bool:
        """Return whether a shape is shown by its name, and not spelt out where it is used."""
        shape = self._shapes[name]
        return shape["type"] == "structure" or len(shape.get("enum", ())) > _CHOICES_MAX

    def _shape(self, name: str) -> Symbol:
        shape, span = self._shapes[name], self._spans.get((True, name))
        members = {
            key: Symbol(
                key,
                "property",
                (_OPERATIONS, name),
                span,
                signatures=(Signature((declared := self._key(name, key)).text),),
                doc=self._doc(member),
                deprecation=_deprecation(member),
                type=declared.type,
            )
            for key, member in shape.get("members", {}).items()
        }
        head = f"{name} = Literal{shape['enum']}" if "enum" in shape else f"{name}: dict"
        doc = shape.get("documentation", "")
        return Symbol(
            name, "type", (_OPERATIONS,), span, "public", (Signature(head),), doc, members=members
        )

    def _key(self, owner: str, name: str) -> Parameter:
        """Return a structure's member as it is passed."""
        shape = self._shapes[owner]
        declared: TypeRef = read_type(self._type(shape["members"][name]))
        is_required = name in shape.get("required", ())
        text = f"{name}: {declared.text}" + " = ..." * (not is_required)
        return Parameter(name, text, ParameterKind.KEYWORD_ONLY, is_required, declared)

    def _type(self, member: Mapping[str, Any], depth: int = 0) -> str:
        """Return the type of a member as Python would write it."""
        shape = self._shapes[name := member["shape"]]
        if self._is_named(name) or depth > _DEPTH_MAX:
            return str(name)
        if shape["type"] == "list":
            return f"list[{self._type(shape['member'], depth + 1)}]"
        if shape["type"] == "map":
            return f"dict[str, {self._type(shape['value'], depth + 1)}]"
        if shape.get("streaming") or member.get("streaming"):
            return "bytes | IO"
        return f"Literal{shape['enum']}" if "enum" in shape else _SCALARS.get(shape["type"], "str")

    def _doc(self, member: Mapping[str, Any]) -> str:
        return str(
            member.get("documentation") or self._shapes[member["shape"]].get("documentation", "")
        )


def _deprecation(described: Mapping[str, Any]) -> str | None:
    return described.get("deprecatedMessage", "") if described.get("deprecated") else None


# A client has more methods than its operations, such as `upload_file`, so no name is denied.
LANGUAGE = SourceLanguage(
    description="a service of AWS, from botocore's description of it, as aws:NAME",
    domain="py",
    open=Service,
    refine=lambda site, catalogue, contents, sections: replace(catalogue, lists_all=False),
)
