"""Where an API is served, and what lets a caller in."""

from collections.abc import Sequence

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.api_pages import list_item
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi import facts, swagger
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.values import Node, code, codes, line

_URLS = {
    "authorizationUrl": "Authorization URL",
    "deviceAuthorizationUrl": "Device authorization URL",
    "tokenUrl": "Token URL",
    "refreshUrl": "Refresh URL",
    "openIdConnectUrl": "Discovery URL",
    "oauth2MetadataUrl": "Metadata URL",
}


def servers_of(top: Node, item: Node, operation: Node) -> list[Node]:
    stated = listed(operation.get("servers") or item.get("servers") or top.get("servers"))
    return list(map(mapping, stated)) or swagger.servers(top, operation)


def server_list(servers: Sequence[Node], description: Description) -> list[str]:
    lines = []
    for server in servers:
        checkpoint()
        variables = [
            row
            for name, each in mapping(server.get("variables")).items()
            for row in list_item(line(name), _text(mapping(each), description))
        ]
        text = _text(server, description) or ["It has variables."] * bool(variables)
        lines += list_item(line(server.get("url")) or "/", [*text, *variables])
    return lines


def _text(node: Node, description: Description) -> list[str]:
    name = f"Named {code(node['name'])}" if "name" in node else ""
    return facts.headed(name, description.prose(node.get("description")), facts.constraints(node))


def requirements(operation: Node, description: Description) -> list[str]:
    """Each item is one way in. It names a scheme, or gives the URI of one."""
    stated = operation.get("security", description.bundle.top.get("security"))
    schemes, follow = _schemes(description), description.bundle.follow
    lines: list[str] = []
    for way in [{}] if stated == [] else listed(stated):
        checkpoint()
        needs = [
            f"{code(name)} ({_kind(schemes.get(name) or follow({'$ref': name}))})"
            + (f" with the scopes {codes(scopes)}" if listed(scopes) else "")
            for name, scopes in mapping(way).items()
        ]
        lines.append(f"- {'Or ' * bool(lines)}{' and '.join(needs) or 'no authentication'}")
    return lines


def scheme_list(description: Description) -> list[str]:
    lines = []
    for name, scheme in _schemes(description).items():
        checkpoint()
        prose = description.prose(scheme.get("description"))
        said = facts.headed(_kind(scheme), prose, _urls(scheme) + description.unresolved(scheme))
        said += _scopes(scheme)
        for kind, flow in mapping(scheme.get("flows")).items():
            head = " ".join(["flow.", *_urls(mapping(flow))])
            said += list_item(line(kind), [head, *_scopes(mapping(flow))])
        lines += list_item(line(name), said)
    return lines


def _schemes(description: Description) -> dict[str, Node]:
    follow, top = description.bundle.follow, description.bundle.top
    stated = follow(top.get("components")).get("securitySchemes", top.get("securityDefinitions"))
    return {name: follow(scheme) for name, scheme in follow(stated).items() if name != "$ref"}


def _kind(scheme: Node) -> str:
    return ", ".join([_mechanism(scheme), *facts.flags(scheme)])


def _mechanism(scheme: Node) -> str:
    if scheme.get("type") == "apiKey":
        place = markdown.escape(line(scheme.get("in")))
        return f"API key in the {place} {code(scheme.get('name'))}"
    words = (line(scheme.get(key)) for key in ("type", "scheme", "bearerFormat", "flow"))
    return markdown.escape(" ".join(filter(None, words))) or "not defined"


def _urls(node: Node) -> list[str]:
    return [f"{label}: {code(node[key])}." for key, label in _URLS.items() if key in node]


def _scopes(node: Node) -> list[str]:
    return [
        row
        for name, meaning in mapping(node.get("scopes")).items()
        for row in list_item(line(name), [markdown.escape(line(meaning))] * bool(line(meaning)))
    ]
