"""What OpenAPI 3.2 adds, fields that go one way only, and the children of a discriminator."""

import json
import re

import pytest

from helpers import codes, compare, extract, query, write


@pytest.fixture
def saved(tmp_path):
    """A function from one operation and the rest of a description to its file."""

    def save(operation, name="api.json", **rest):
        paths = {"/tides": {"post": {"operationId": "addTide", **operation}}}
        top = {"openapi": "3.2.0", "info": {"title": "Tides"}, "paths": paths, **rest}
        return write(tmp_path / "api", {name: json.dumps(top)}) / name

    return save


def text_of(file, name="addTide"):
    return extract(file, name, lines_max=1000).content


def to(name):
    return {"$ref": f"#/components/schemas/{name}"}


def having(field, **more):
    return {"properties": {field: {"type": "number"}}, **more}


def sending(schema):
    return {"requestBody": {"content": {"application/json": {"schema": schema}}}}


def answering(content, **more):
    return {"responses": {"200": {"content": content, **more}}}


def test_each_stream_has_its_own_items(saved):
    event = {"properties": {"data": {"type": "string", "contentSchema": having("retry")}}}
    content = {
        "application/jsonl": {
            "schema": {"type": "array", "maxItems": 9},
            "itemSchema": having("m"),
        },
        "text/event-stream": {"itemSchema": event, "description": "Ends at dusk."},
        "application/json-seq": {"itemSchema": {"$ref": "reading.json"}},
    }
    file = saved(answering(content, summary="Every tide", description="As they come."))
    write(file.parent, {"reading.json": json.dumps(having("depth"))})
    text = text_of(file)
    assert "- `200`: Every tide\n\n  As they come." in text
    assert "array. Maximum items: `9`.\n    - Each item: object.\n      - `m`: number." in text
    assert "`text/event-stream`: A sequence.\n    - Each item: object.\n      - `data`" in text
    assert "- Its content: object.\n          - `retry`: number." in text
    assert "Ends at dusk." in text and "`depth`: number" in text
    assert "`depth`" in text_of(file, "reading")


def test_examples_have_their_data_and_the_form_that_is_sent(saved):
    both = {"dataValue": {"$ref": "/1.json"}, "serializedValue": "ref=1", "description": "A link."}
    shared = {"schema": having("salinity"), "examples": {"a": both}}
    content = {"application/x-www-form-urlencoded": {"$ref": "#/components/mediaTypes/default"}}
    parameters = [{"name": "filter", "in": "querystring", "content": content}]
    operation = {"parameters": parameters} | answering(content, headers={"X": {"content": content}})
    file = saved(operation, components={"mediaTypes": {"default": shared}})
    request, responses = text_of(file).split("**Responses**")
    assert 'Examples: `{"$ref": "/1.json"}` sent as `ref=1`.\n  - `salinity`: number.' in request
    assert "A link." in responses and "As it is sent:\n\n    ```\n    ref=1\n" in responses
    assert "`X`: object." in responses
    assert codes(query(file, "addTide")) == []


def test_a_shared_media_type_that_is_missing_says_so(saved):
    content = {"text/csv": {"$ref": "#/components/mediaTypes/Gone"}}
    operation = {"parameters": [{"name": "a", "in": "query", "content": content}]}
    assert text_of(saved(operation | answering(content))).count("Gone` leads to nothing") == 2


def test_the_parts_of_a_multipart_body(saved):
    inner = {"itemEncoding": {"contentType": "image/png"}, "headers": {"Content-ID": {}}}
    media = {"prefixEncoding": [{"contentType": "text/html"}], "itemEncoding": inner}
    text = text_of(saved(answering({"multipart/mixed": {"schema": {"type": "array"}} | media})))
    assert (
        "    - Encoding of part 1: Media type: `text/html`.\n"
        "    - Encoding of each further part:\n      - Headers:\n        - `Content-ID`: any.\n"
        "      - Encoding of each part: Media type: `image/png`."
    ) in text


def test_tags_servers_security_and_xml(saved):
    flows = {"deviceAuthorization": {"deviceAuthorizationUrl": "/device", "tokenUrl": "/token"}}
    old = {"type": "oauth2", "deprecated": True, "oauth2MetadataUrl": "/meta", "flows": flows}
    operation = {"tags": ["neap"], "security": [{"old": []}, {"keys.json#/Key": []}]}
    file = saved(
        operation | sending({"type": "string", "xml": {"name": "m", "nodeType": "cdata"}}),
        tags=[
            {"name": "sea", "summary": "The sea", "kind": "nav"},
            {"name": "neap", "parent": "sea"},
        ],
        servers=[{"url": "/v2", "name": "staging"}],
        components={"securitySchemes": {"old": old}},
    )
    write(file.parent, {"keys.json": '{"Key": {"type": "http", "scheme": "bearer"}}'})
    text = text_of(file)
    assert "`old` (oauth2, deprecated)" in text and "(http bearer)" in text
    assert "`/v2`: Named `staging`." in text and "In XML: name `m`, node `cdata`." in text
    assert text_of(file, "sea") == "The sea\n\nKind: `nav`. Holds: `neap`."
    assert text_of(file, "neap").startswith("Part of: `sea`.")
    text = text_of(file, "Authentication")
    assert "Metadata URL: `/meta`." in text and "Device authorization URL: `/device`." in text


@pytest.mark.parametrize(
    "ref",
    [
        "https://tides.example/v1/api#/components/schemas/Tide",
        "api#/components/schemas/Tide",
        "https://tides.example/v1/tide.json",
        "tide.json",
        "urn:example:moon#/$defs/Tide",
        "urn:example:moon#tide",
        "urn:example:moon",
    ],
)
def test_a_reference_may_use_the_uri_that_its_target_gives_itself(saved, ref):
    tide = having("height")
    moon = {"$id": "urn:example:moon", "$ref": "#/$defs/Tide"}
    schemas = {"Tide": tide, "Moon": moon | {"$defs": {"Tide": tide | {"$anchor": "tide"}}}}
    top = {"$self": "https://tides.example/v1/api", "components": {"schemas": schemas}}
    file = saved(sending({"$ref": ref}), **top)
    write(file.parent, {"tide.json": json.dumps(tide)})
    assert "`height`: number" in text_of(file)
    assert codes(query(file, "addTide")) == []


def test_a_field_is_required_only_in_the_direction_that_it_goes(saved):
    fields = {"name": {}, "serial": {"allOf": [to("Serial")]}, "pin": {"writeOnly": True}}
    schemas = {"Serial": {"type": "string", "readOnly": True}}
    path = {"parameters": [{"name": "id", "in": "path", "schema": to("Serial")}]}

    def version(name, required):
        operation = path | sending({"properties": fields, "required": required})
        return saved(operation, name, components={"schemas": schemas})

    text = text_of(new := version("new.json", list(fields)))
    assert "`name`: any, required." in text and "`id`: `Serial` (string), required, read" in text
    assert "`serial`: `Serial` (string), required only in responses, read-only." in text
    assert "`pin`: any, required only in requests, write-only." in text
    changes = json.dumps(compare(version("old.json", []), new).render_as_json()["changed"])
    assert "name" in changes and "pin" in changes and "serial" not in changes


@pytest.mark.parametrize("snail", ["Snail", "#/components/schemas/Snail"])
def test_a_base_leads_to_its_children(saved, snail):
    cases = {"shelled": snail, "finned": "./fish.json"}
    discriminator = {"propertyName": "kind", "mapping": cases, "defaultMapping": "Blob"}
    schemas = {
        "Creature": {"allOf": [having("kind", discriminator=discriminator)]},
        "Snail": {"allOf": [to("Creature"), having("whorls")]},
        "Crab": {"allOf": [to("Creature"), having("claws")]},
        "Hermit": {"allOf": [to("Crab")]},
        "Blob": having("size"),
    }
    file = saved(sending({"items": to("Creature")}), components={"schemas": schemas})
    write(file.parent, {"fish.json": json.dumps(having("fins"))})
    text = re.sub(r"\[(`\w+`)\]\(.*?\)", r"\1", text_of(file))
    assert (
        "`shelled` is `Snail`, `finned` is `fish`, `Crab` is `Crab`, `Hermit` is `Hermit`" in text
    )
    assert "With any other value, or none, it is `Blob`." in text
    assert "  - As `Snail`, also:\n    - `whorls`: number.\n  - As `fish`, also:" in text
    assert "`claws`" in text and "`size`" in text and text.count("`kind`: number") == 1
    assert "`fins`" in text_of(file, "fish")
    assert "`Hermit` is" in text_of(file, "Crab") and "Snail" not in text_of(file, "Crab")


def test_swagger_2_names_a_discriminators_children_by_their_definitions(tmp_path):
    base = {"$ref": "#/definitions/Creature"}
    definitions = {
        "Creature": having("kind", discriminator="kind"),
        "Snail": {"allOf": [base]},
        "Crab": {"allOf": [base], "x-discriminator-value": "clawed"},
    }
    write(tmp_path, {"api.json": json.dumps({"swagger": "2.0", "definitions": definitions})})
    text = text_of(tmp_path / "api.json", "Creature")
    assert "`kind`: `Snail` is [`Snail`](" in text and "`clawed` is [`Crab`](" in text


def test_children_that_do_not_fit_are_linked_to(saved):
    base = having("kind", discriminator={"propertyName": "kind"})
    schemas = {f"Kind{n}": {"allOf": [to("Base"), having(f"own{n}")]} for n in range(200)}
    file = saved(sending(to("Base")), components={"schemas": schemas | {"Base": base}})
    text = text_of(file)
    assert "/Kind0)" in text and "`Kind199` is" in text and "`own0`" not in text


@pytest.mark.parametrize("bounds", [(2.5, 100), (100, 2.5), (2.5, 7.5)])
def test_the_tightest_bound_counts_with_or_without_a_fraction(saved, bounds):
    schema = {"allOf": [{"type": "number", "maximum": each} for each in bounds]}
    assert "Maximum: `2.5`." in text_of(saved(sending(schema)))


def test_a_large_description_of_any_name_is_read_with_its_folder(saved):
    file = saved({"summary": "Adds a tide."}, "harbour.json", padding="x" * 9 * 2**20)
    write(file.parent, {"guide.md": "# Herons\n\nThey wait."})
    assert text_of(file.parent).startswith("Adds a tide.")


def test_yaml_that_is_all_indented_below_a_comment(tmp_path):
    text = "# Tides\n---\n  openapi: 3.0.3\n  paths: {/t: {get: {operationId: addTide}}}\n"
    assert text_of(write(tmp_path, {"a.yaml": text}) / "a.yaml") == "Operation ID: `addTide`."
