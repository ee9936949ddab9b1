"""A description's pages: one for each operation and schema, and an overview."""

from collections import defaultdict

from docpeek.plugin import checkpoint, markdown
from docpeek_processors.toolkit.api_pages import Definition, deprecation_note, paragraphs, titled
from docpeek_processors.toolkit.data import listed, mapping
from docpeek_processors.toolkit.openapi import access, facts, listing, operations
from docpeek_processors.toolkit.openapi.description import Description
from docpeek_processors.toolkit.openapi.labels import label_of
from docpeek_processors.toolkit.openapi.listing import Listed
from docpeek_processors.toolkit.openapi.schemas import Writer, fitted
from docpeek_processors.toolkit.openapi.shapes import shape_of
from docpeek_processors.toolkit.openapi.values import Node, code, codes, is_set, line

OVERVIEW = "overview"


def definition_of(each: Listed, description: Description) -> Definition:
    write = _schema if each.role == listing.SCHEMA else _operation
    lines, is_deprecated = write(each, description)
    note = deprecation_note("") if is_deprecated else ""
    lines = paragraphs([f"**{note}**"] * is_deprecated, lines)
    return Definition(each.name, each.role, 1, each.signature, lines, note)


def operation_at(each: Listed, description: Description) -> tuple[Node, Node]:
    """Its path item, and itself."""
    bundle = description.bundle
    item = bundle.follow(listing.path_items(bundle, each.role)[each.key])
    return item, bundle.follow(listing.operations_of(item)[each.method])


def _operation(each: Listed, description: Description) -> tuple[list[str], bool]:
    item, operation = operation_at(each, description)
    is_webhook = each.role == listing.WEBHOOK
    servers = [] if is_webhook else access.servers_of(description.bundle.top, item, operation)
    names = ["A webhook, which the API sends."] * is_webhook
    if identifier := line(operation.get("operationId")):
        names.append(f"Operation ID: {code(identifier)}.")
    if tags := listed(operation.get("tags")):
        names.append(f"Tags: {codes(tags)}.")
    lines = paragraphs(
        description.summary_and_text(item | operation),
        description.unresolved(operation),
        fitted(description, lambda writer: operations.exchange(item, operation, writer), least=1),
        titled("Security", access.requirements(operation, description)),
        titled("Servers", access.server_list(servers, description)),
        [" ".join(names)] * bool(names),
        _further_reading(operation),
    )
    return lines, is_set(operation.get("deprecated"))


def _schema(each: Listed, description: Description) -> tuple[list[str], bool]:
    shape = shape_of(description.bundle.at(each.key), description, each.key)
    keywords = shape.keywords
    examples: Node = {key: keywords.pop(key) for key in ("example", "examples") if key in keywords}

    def write(writer: Writer) -> list[str]:
        inner = writer.inside(shape, each.name)[0]
        head = ", ".join([label_of(shape, description, True), *facts.flags(keywords)])
        return paragraphs(facts.headed(f"Type: {head}", [], writer.facts(shape)), inner)

    title = line(keywords.get("title"))
    lines = paragraphs(
        description.prose(keywords.get("description"))
        or [markdown.escape(title)] * (title not in ("", each.name)),
        fitted(description, write, least=int(len(shape.own_parts) < len(shape.parts))),
        facts.examples(examples, description),
        _further_reading(keywords),
    )
    return lines, is_set(keywords.get("deprecated"))


def _further_reading(node: Node) -> list[str]:
    docs = mapping(node.get("externalDocs"))
    if not (url := line(docs.get("url"))).startswith(("http://", "https://")):
        return []
    label = markdown.escape(line(docs.get("description"))) or "More"
    return [f"{label.rstrip('.:')}: <{url.replace(' ', '%20').replace('>', '%3E')}>"]


def overview(description: Description) -> str:
    """As Markdown: what the API is, how to reach it, and its operations by tag."""
    top, info = description.bundle.top, description.info
    servers = access.server_list(access.servers_of(top, {}, {}), description)
    blocks = [
        [f"# {markdown.escape(line(info.get('title'))) or 'API'}"],
        description.prose(info.get("summary")),
        [f"Version {code(info['version'])}."] if "version" in info else [],
        _lowered(description.prose(info.get("description"))),
        _further_reading(top),
        _section("Servers", servers),
        _section("Authentication", access.scheme_list(description)),
    ]
    tags = {
        line(tag.get("name")): tag
        for tag in map(description.bundle.follow, listed(top.get("tags")))
    }
    children = defaultdict[str, list[str]](list)
    for name, tag in tags.items():
        if parent := line(tag.get("parent")):
            children[parent].append(name)
    for name, links in _by_tag(description, list(tags)).items():
        tag = tags.get(name, {})
        text = _lowered(description.summary_and_text(tag), 2)
        text = paragraphs(text, _relations(tag, children[name]), _further_reading(tag), links)
        blocks.append(_section(name or "Operations", text))
    return "\n".join(paragraphs(*blocks))


def _relations(tag: Node, children: list[str]) -> list[str]:
    """A tag's kind, and its place among the other tags."""
    labels = {"kind": "Kind", "parent": "Part of"}
    said = [f"{label}: {code(tag[key])}." for key, label in labels.items() if key in tag]
    return facts.headed("", [], said + [f"Holds: {codes(children)}."] * bool(children))


def _by_tag(description: Description, declared: list[str]) -> dict[str, list[str]]:
    links: dict[str, list[str]] = {name: [] for name in declared}
    for each in (each for each in description.pages.values() if each.method):
        checkpoint()
        for tag in listed(operation_at(each, description)[1].get("tags")) or [""]:
            route = each._replace(name=each.signature)
            links.setdefault(line(tag), []).append(f"- {description.link(route)}")
    return links


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"## {markdown.escape(title)}", "", *lines] if lines else []


def _lowered(lines: list[str], levels: int = 1) -> list[str]:
    """An author's headings go below those of the overview."""
    return [
        f"{'#' * levels}{row}"
        if not fence and row.startswith(("# ", "## ", "### ", "#### "))
        else row
        for row, fence in zip(lines, markdown.fences(lines), strict=True)
    ]
