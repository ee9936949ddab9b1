"""Writes the pages of an API description: one for each operation and schema, and an overview."""

import functools
from collections import defaultdict
from collections.abc import Sequence

from docpeek.plugin import checkpoint, markdown
from docpeek.plugin.apis import Definition, deprecation_note, list_item, paragraphs, titled
from docpeek_processors.toolkit.data import as_dict, as_list
from docpeek_processors.toolkit.openapi import operations, schemas
from docpeek_processors.toolkit.openapi.description import (
    SCHEMA,
    WEBHOOK,
    ApiObject,
    Description,
    operations_of,
    path_items,
)
from docpeek_processors.toolkit.openapi.parsing import Node, as_code, as_codes, is_true, one_line
from docpeek_processors.toolkit.openapi.shapes import merge_schema, type_label

OVERVIEW = "overview"

# The addresses that a security scheme or an OAuth flow may have, each with its label
_URLS = {
    "authorizationUrl": "Authorization URL",
    "deviceAuthorizationUrl": "Device authorization URL",
    "tokenUrl": "Token URL",
    "refreshUrl": "Refresh URL",
    "openIdConnectUrl": "Discovery URL",
    "oauth2MetadataUrl": "Metadata URL",
}


def definition_of(obj: ApiObject, description: Description) -> Definition:
    """Return the page of an operation or a schema."""
    write = _schema if obj.role == SCHEMA else _operation
    lines, is_deprecated = write(obj, description)
    note = deprecation_note("") if is_deprecated else ""
    lines = paragraphs([f"**{note}**"] * is_deprecated, lines)
    return Definition(obj.name, obj.role, 1, obj.signature, lines, note)


def operation_at(obj: ApiObject, description: Description) -> tuple[Node, Node]:
    """Return an operation's path item, and the operation itself."""
    bundle = description.bundle
    item = bundle.follow(path_items(bundle, obj.role)[obj.key])
    return item, bundle.follow(operations_of(item)[obj.method])


def _operation(obj: ApiObject, description: Description) -> tuple[list[str], bool]:
    """Return the lines of an operation's page, and whether it is deprecated."""
    item, operation = operation_at(obj, description)
    is_webhook = obj.role == WEBHOOK
    servers = [] if is_webhook else servers_of(description.bundle.top, item, operation)
    write = functools.partial(operations.request_and_responses, item, operation)
    names = ["A webhook, which the API sends."] * is_webhook
    if identifier := one_line(operation.get("operationId")):
        names.append(f"Operation ID: {as_code(identifier)}.")
    if tags := as_list(operation.get("tags")):
        names.append(f"Tags: {as_codes(tags)}.")
    lines = paragraphs(
        description.summary_and_text(item | operation),
        description.unresolved(operation),
        schemas.write_to_fit(description, write, min_levels=1),
        titled("Security", _security_requirements(operation, description)),
        titled("Servers", _server_list(servers, description)),
        [" ".join(names)] * bool(names),
        _further_reading(operation),
    )
    return lines, is_true(operation.get("deprecated"))


def _schema(obj: ApiObject, description: Description) -> tuple[list[str], bool]:
    """Return the lines of a schema's page, and whether it is deprecated."""
    merged = merge_schema(description.bundle.at(obj.key), description, obj.key)
    keywords = merged.keywords
    examples: Node = {key: keywords.pop(key) for key in ("example", "examples") if key in keywords}

    def write(writer: schemas.SchemaWriter) -> list[str]:
        inner = writer.nested_lines(merged, obj.name)[0]
        head = ", ".join([type_label(merged, description, True), *schemas.flag_words(keywords)])
        return paragraphs(schemas.summary_lines(f"Type: {head}", [], writer.facts(merged)), inner)

    title = one_line(keywords.get("title"))
    lines = paragraphs(
        description.prose(keywords.get("description"))
        or [markdown.escape(title)] * (title not in ("", obj.name)),
        schemas.write_to_fit(description, write, min_levels=int(merged.has_named_parts)),
        schemas.example_blocks(examples, description),
        _further_reading(keywords),
    )
    return lines, is_true(keywords.get("deprecated"))


def _further_reading(node: Node) -> list[str]:
    """Return a line with the link of a node's `externalDocs`, or nothing."""
    docs = as_dict(node.get("externalDocs"))
    if not (url := one_line(docs.get("url"))).startswith(("http://", "https://")):
        return []
    label = markdown.escape(one_line(docs.get("description"))) or "More"
    return [f"{label.rstrip('.:')}: <{url.replace(' ', '%20').replace('>', '%3E')}>"]


def overview(description: Description) -> str:
    """Return the overview's text: what the API is, how to reach it, and its operations by tag."""
    top, info = description.bundle.top, description.info
    servers = _server_list(servers_of(top, {}, {}), description)
    blocks = [
        [f"# {markdown.escape(one_line(info.get('title'))) or 'API'}"],
        description.prose(info.get("summary")),
        [f"Version {as_code(info['version'])}."] if "version" in info else [],
        _demote_headings(description.prose(info.get("description"))),
        _further_reading(top),
        _section("Servers", servers),
        _section("Authentication", _scheme_list(description)),
    ]
    tags = {
        one_line(tag.get("name")): tag
        for tag in map(description.bundle.follow, as_list(top.get("tags")))
    }
    children = defaultdict[str, list[str]](list)
    for name, tag in tags.items():
        if parent := one_line(tag.get("parent")):
            children[parent].append(name)
    for name, links in _by_tag(description, list(tags)).items():
        tag = tags.get(name, {})
        text = _demote_headings(description.summary_and_text(tag), 2)
        text = paragraphs(text, _relations(tag, children[name]), _further_reading(tag), links)
        blocks.append(_section(name or "Operations", text))
    return "\n".join(paragraphs(*blocks))


def _relations(tag: Node, children: list[str]) -> list[str]:
    """Return a line with a tag's kind, parent and children, or nothing."""
    labels = {"kind": "Kind", "parent": "Part of"}
    text = [f"{label}: {as_code(tag[key])}." for key, label in labels.items() if key in tag]
    return schemas.summary_lines("", [], text + [f"Holds: {as_codes(children)}."] * bool(children))


def _by_tag(description: Description, declared: list[str]) -> dict[str, list[str]]:
    """Return the links to the operations by tag, with the declared tags first."""
    links: dict[str, list[str]] = {name: [] for name in declared}
    for obj in (obj for obj in description.pages.values() if obj.method):
        checkpoint()
        for tag in as_list(operation_at(obj, description)[1].get("tags")) or [""]:
            route = obj._replace(name=obj.signature)
            links.setdefault(one_line(tag), []).append(f"- {description.link(route)}")
    return links


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"## {markdown.escape(title)}", "", *lines] if lines else []


def _demote_headings(lines: list[str], levels: int = 1) -> list[str]:
    """Return an author's text with its headings moved below those of the overview."""
    return [
        f"{'#' * levels}{row}"
        if not fence and row.startswith(("# ", "## ", "### ", "#### "))
        else row
        for row, fence in zip(lines, markdown.fences(lines), strict=True)
    ]


def servers_of(top: Node, item: Node, operation: Node) -> list[Node]:
    """Return an operation's servers: its own, else its path's, else the whole API's."""
    declared = as_list(operation.get("servers") or item.get("servers") or top.get("servers"))
    return list(map(as_dict, declared)) or _swagger_servers(top, operation)


def _swagger_servers(top: Node, operation: Node) -> list[Node]:
    """Return the servers that Swagger 2's `schemes`, `host` and `basePath` amount to."""
    host, base = one_line(top.get("host")), one_line(top.get("basePath"))
    if not host:
        return [{"url": base}] if base else []
    schemes = as_list(operation.get("schemes", top.get("schemes")))
    prefixes = [f"{one_line(scheme)}:" for scheme in schemes] or [""]
    return [{"url": f"{prefix}//{host}{base}"} for prefix in prefixes]


def _server_list(servers: Sequence[Node], description: Description) -> list[str]:
    """Return a list item for each server, with its variables."""
    lines = []
    for server in servers:
        checkpoint()
        variables = [
            row
            for name, each in as_dict(server.get("variables")).items()
            for row in list_item(one_line(name), _server_text(as_dict(each), description))
        ]
        text = _server_text(server, description) or ["It has variables."] * bool(variables)
        lines += list_item(one_line(server.get("url")) or "/", [*text, *variables])
    return lines


def _server_text(node: Node, description: Description) -> list[str]:
    """Return the name, text and constraints of a server or of one of its variables."""
    name = f"Named {as_code(node['name'])}" if "name" in node else ""
    prose = description.prose(node.get("description"))
    return schemas.summary_lines(name, prose, schemas.constraints(node))


def _security_requirements(operation: Node, description: Description) -> list[str]:
    """Return a list item for each way to authenticate for an operation.

    A requirement names a scheme, or gives the URI of one.
    """
    declared = operation.get("security", description.bundle.top.get("security"))
    schemes, follow = _security_schemes(description), description.bundle.follow
    lines: list[str] = []
    for alternative in [{}] if declared == [] else as_list(declared):
        checkpoint()
        needs = [
            f"{as_code(name)} ({_scheme_label(schemes.get(name) or follow({'$ref': name}))})"
            + (f" with the scopes {as_codes(scopes)}" if as_list(scopes) else "")
            for name, scopes in as_dict(alternative).items()
        ]
        lines.append(f"- {'Or ' * bool(lines)}{' and '.join(needs) or 'no authentication'}")
    return lines


def _scheme_list(description: Description) -> list[str]:
    """Return a list item for each security scheme, with its flows and scopes."""
    lines = []
    for name, scheme in _security_schemes(description).items():
        checkpoint()
        prose = description.prose(scheme.get("description"))
        facts = _urls(scheme) + description.unresolved(scheme)
        text = schemas.summary_lines(_scheme_label(scheme), prose, facts) + _scopes(scheme)
        for kind, flow in as_dict(scheme.get("flows")).items():
            head = " ".join(["flow.", *_urls(as_dict(flow))])
            text += list_item(one_line(kind), [head, *_scopes(as_dict(flow))])
        lines += list_item(one_line(name), text)
    return lines


def _security_schemes(description: Description) -> dict[str, Node]:
    """Return the security schemes by name."""
    follow, top = description.bundle.follow, description.bundle.top
    declared = follow(top.get("components")).get("securitySchemes", top.get("securityDefinitions"))
    return {name: follow(scheme) for name, scheme in follow(declared).items() if name != "$ref"}


def _scheme_label(scheme: Node) -> str:
    """Return how a security scheme works, with its flags."""
    return ", ".join([_mechanism(scheme), *schemas.flag_words(scheme)])


def _mechanism(scheme: Node) -> str:
    """Return how a security scheme works, as in "http bearer JWT"."""
    if scheme.get("type") == "apiKey":
        place = markdown.escape(one_line(scheme.get("in")))
        return f"API key in the {place} {as_code(scheme.get('name'))}"
    words = (one_line(scheme.get(key)) for key in ("type", "scheme", "bearerFormat", "flow"))
    return markdown.escape(" ".join(filter(None, words))) or "not defined"


def _urls(node: Node) -> list[str]:
    return [f"{label}: {as_code(node[key])}." for key, label in _URLS.items() if key in node]


def _scopes(node: Node) -> list[str]:
    lines = []
    for name, meaning in as_dict(node.get("scopes")).items():
        text = markdown.escape(one_line(meaning))
        lines += list_item(one_line(name), [text] if text else [])
    return lines
