"""OpenAPI and Swagger descriptions: FastAPI's own, and small ones for what it never writes."""

import json
import shutil
import socket
import threading
from types import SimpleNamespace

import pytest
import uvicorn
import yaml

from helpers import (
    cli,
    cli_json,
    codes,
    compare,
    extract,
    failure,
    inventory,
    names,
    query,
    write,
)
from servers import reply

BILLING = """\
openapi: 3.0.3
info: {title: Billing, version: 1.10}
servers: [{url: "https://billing.example/v1"}]
paths:
  /invoices/{id}/refund:
    parameters: [{$ref: "#/components/parameters/Id"}]
    post:
      operationId: refundInvoice
      summary: Give the money back
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Refund"}}}}
      responses:
        200: {description: Refunded}
  /invoices/{id}:cancel:
    post: {responses: {204: {description: Cancelled}}}
components:
  parameters:
    Id: {name: id, in: path, description: The invoice's number, schema: {type: integer}}
  schemas:
    Refund:
      properties:
        cents: {type: integer, description: How much to return}
        country: {type: string, enum: [DE, NO], nullable: true}
        parent: {$ref: "#/components/schemas/Refund"}
"""
BILLING_JSON = json.dumps(yaml.safe_load(BILLING.replace("NO", '"NO"')))


@pytest.fixture(scope="module")
def running():
    from sample.harbour import app

    paths = []

    async def logged(scope, receive, send):
        paths.append(scope["path"])
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(logged, lifespan="off", ws="none", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield SimpleNamespace(url=url, docs=f"{url}/docs", paths=paths)
        server.should_exit = True
        thread.join()


@pytest.fixture
def harbour(running):
    running.paths.clear()
    return running


@pytest.fixture
def saved(tmp_path):
    """A function from a description, as text or as the parts that matter, to its file."""

    def save(description, name="api.yaml"):
        if isinstance(description, dict):
            version = {} if "swagger" in description else {"openapi": "3.1.0"}
            description = json.dumps(version | {"info": {"title": "Tiny"}} | description)
        return write(tmp_path / "api", {name: description}) / name

    return save


def text_of(location, term):
    found = query(location, term).documents[0]
    return query(content_id=found.content_id, lines_max=1000).documents[0].content


def schemas(**named):
    return {"components": {"schemas": named}}


def to(name):
    return {"$ref": f"#/components/schemas/{name}"}


def exists(location, name):
    (check,) = inventory(location, name, match_mode="exact").render_as_json()["checks"]
    return check["exists"]


# FastAPI


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/openapi.json"])
def test_each_of_fastapis_pages_leads_to_its_description(harbour, path):
    result = query(harbour.url + path, "registerBoat")
    assert (result.documents[0].name, result.documents[0].role) == ("registerBoat", "operation")
    assert result.documents[0].signature == "POST /boats"
    assert (result.sites[0].version, codes(result)) == ("2.10", [])


@pytest.mark.parametrize(
    ("term", "signature"),
    [
        ("POST /boats", "POST /boats"),
        ("get /boats", "GET /boats"),
        ("GET /boats/{boat_id}", "GET /boats/{boat_id}"),
        ("GET /boats/:id", "GET /boats/{boat_id}"),
        ("GET /boats/mine", "GET /boats/mine"),
        ("PUT https://harbour.example/boats/42/photo?x=1", "PUT /boats/{boat_id}/photo"),
        ("how do I attach a picture", "PUT /boats/{boat_id}/photo"),
        ("exchange my password for a token", "POST /token"),
    ],
)
def test_an_operation_is_found_by_its_route_or_a_question(harbour, term, signature):
    assert query(harbour.docs, term).documents[0].signature == signature


def test_bodies_and_responses_are_resolved_and_cycles_end(harbour):
    text = text_of(harbour.docs, "registerBoat")
    request, responses = text.split("**Responses**")
    assert "  - `name`: string, required. As painted on the stern. Maximum length: `40`." in request
    assert "Told apart by `kind`: `motor` is `Motor`, `sail` is `Sail`." in request
    assert "      - `kilowatts`: number, required. Power at the shaft. Greater than: `0" in request
    assert "How the sails are set. One of: `sloop`, `ketch`. Default: `sloop`." in request
    assert "  - `call_sign`: integer | string | null.\n  - `fees`: object." in request
    assert "`tonnage`: integer | null, deprecated." in request
    assert request.count("The dinghy that it tows") == request.count("`email`") == 1
    assert "- `409`: The name is taken\n  - `application/json`: `Refusal`." in responses
    assert "(oauth2) with the scopes `boats:write`" in responses


def test_parameters_forms_and_uploads(harbour):
    text = text_of(harbour.docs, "GET /boats")
    assert "- `limit`: integer. How many at most. Default: `20`. Minimum: `1`." in text
    assert "**Header parameters**\n\n- `x-trace`: string | null." in text
    assert "**Cookie parameters**\n\n- `visit`" in text
    text = text_of(harbour.docs, "POST /token")
    assert "application/x-www-form-urlencoded" in text and "`password`: string, required" in text
    text = text_of(harbour.docs, "PUT /boats/{boat_id}/photo")
    assert "multipart/form-data" in text and "  - `photo`: string" in text
    assert "API key in the header `X-Harbour-Key`" in text_of(harbour.docs, "GET /boats/mine")


def test_schemas_webhooks_deprecations_and_the_overview(harbour):
    assert "One of: `sloop`, `ketch`" in extract(harbour.docs, "Rig").content
    assert query(harbour.docs, "when a vessel ties up").documents[0].role == "webhook"
    assert query(harbour.docs, "DELETE /boats/7").documents[0].deprecated
    assert not query(harbour.docs, "GET /boats/7").documents[0].deprecated
    assert "Sixty requests" in text_of(harbour.docs, "rate limits")
    assert "`boats:write`: Change the register" in text_of(harbour.docs, "Authentication")


def test_an_index_answers_alike_and_the_api_is_never_called(harbour):
    terms = ("GET /boats/42", "registerBoat", "attach a picture")
    live = [text_of(harbour.docs, term) for term in terms]
    for each in inventory(harbour.docs, results_max=100).objects:
        assert query(content_id=each.content_id).documents[0].name == each.name
    cli("index", harbour.docs)
    assert set(harbour.paths) <= {"/docs", "/docs/", "/openapi.json", "/robots.txt"}
    harbour.paths.clear()
    for location in (harbour.docs, f"{harbour.url}/openapi.json"):
        assert query(location, "attach a picture").sites[0].coverage == "full"
        assert [text_of(location, term) for term in terms] == live
    assert set(harbour.paths) <= {"/docs", "/docs/", "/openapi.json"}


# Names and IDs


@pytest.mark.parametrize("place", ["file", "folder", "/api.yaml", "/v3/api-docs"])
def test_an_id_works_in_another_process_with_an_empty_cache(saved, serve, tmp_path, place):
    file = saved(BILLING)
    web = serve(file.parent)
    web.routes["/v3/api-docs"] = reply(200, BILLING_JSON, {"Content-Type": "application/json"})
    location = {"file": file, "folder": file.parent}.get(place, web.url + place)
    found = query(location, "POST /invoices/{id}:cancel").documents[0]
    shutil.rmtree(tmp_path / "home/cache")
    (document,) = cli_json("query-content", "--content-id", found.content_id)["documents"]
    assert "`204`: Cancelled" in document["content"]
    assert "`204`: Cancelled" in query(found.url).documents[0].content


def test_namesakes_keep_their_own_ids(saved):
    paths = {
        f"/{word}": {"get": {"operationId": name, "summary": word}}
        for word, name in [("one", "Pet"), ("two", "twin"), ("three", "twin")]
    }
    file = saved({"paths": paths} | schemas(Pet={"description": "four"}))
    saved({"paths": {"/one": {"get": {"operationId": "Pet", "summary": "five"}}}}, "more.json")
    objects = [each for each in inventory(file.parent).objects if each.role != "section"]
    texts = [query(content_id=each.content_id).documents[0].content for each in objects]
    assert sorted(text.split()[0] for text in texts) == ["five", "four", "one", "three", "two"]
    assert set(names(query(file, "twin"))[:2]) == {"GET /two", "GET /three"}


def test_a_name_is_denied_only_if_it_would_have_been_listed(saved):
    file = saved(BILLING)
    assert exists(file, "refundInvoice") is exists(file, "POST /v1/invoices/7/refund") is True
    assert exists(file, "voidInvoice") is exists(file, "GET /invoices/{id}/refund") is False
    assert exists(file, "POST /invoices/latest/refund") is None
    assert exists(file, "Refund.cents") is not False


def test_two_versions_are_compared(saved):
    result = compare(saved(BILLING), saved(BILLING.replace("refundI", "repayI"), "new.yaml"))
    data = result.render_as_json()
    assert [each["name"] for each in data["added"]] == ["repayInvoice"]
    assert [each["name"] for each in data["removed"]] == ["refundInvoice"]


# What a description says


def test_yaml_and_json_read_alike(saved):
    text = text_of(file := saved(BILLING), "refundInvoice")
    assert "- `id`: integer, required. The invoice's number" in text
    assert "- `country`: string | null. One of: `DE`, `NO`." in text
    assert text.count("How much to return") == 1
    twin = saved(BILLING_JSON.replace("1.1", "1.10").encode("utf-16"), "api.json")
    assert text_of(twin, "refundInvoice") == text.replace("api.yaml", "api.json")
    assert {query(each, "Refund").sites[0].version for each in (file, twin)} == {"1.10"}


def test_swagger_2(saved):
    pet = {"$ref": "#/definitions/Pet"}
    post = {
        "consumes": ["multipart/form-data"],
        "parameters": [{"name": "photo", "in": "formData", "type": "file", "required": True}],
    }
    put = {
        "parameters": [
            {"name": "body", "in": "body", "schema": pet},
            {
                "name": "age",
                "in": "query",
                "type": "integer",
                "minimum": 0,
                "exclusiveMinimum": True,
            },
        ],
        "responses": {"200": {"description": "Done", "headers": {"X-Left": {"type": "integer"}}}},
    }
    top = {"swagger": "2.0", "host": "pets.example", "basePath": "/v2", "schemes": ["https"]}
    definitions = {"Pet": {"required": ["name"], "properties": {"name": {"type": "string"}}}}
    file = saved(top | {"paths": {"/pets": {"post": post, "put": put}}, "definitions": definitions})
    text = text_of(file, "PUT /v2/pets")
    assert "- `age`: integer. Greater than: `0`." in text and "`X-Left`: integer" in text
    assert "`Pet`.\n  - `name`: string, required." in text and "https://pets.example/v2" in text
    assert "`multipart/form-data`: object.\n  - `photo`: file, req" in text_of(file, "POST /pets")


def test_bases_are_merged_and_references_to_nothing_but_each_other_end(saved):
    base = {"required": ["id"], "properties": {"id": {"type": ["string", "null"]}}}
    cat = {"allOf": [to("Base"), {"properties": {"purrs": {"type": "boolean"}}}]}
    file = saved(schemas(Base=base, Cat=cat, Hen=to("Egg"), Egg=to("Hen")))
    assert "- `id`: string | null, required.\n- `purrs`: boolean." in extract(file, "Cat").content
    assert "leads back to itself" in extract(file, "Hen").content


def test_schemas_that_all_hold_each_other_give_a_page_of_bounded_size(saved):
    fields = {f"to{number}": to(f"S{number}") for number in range(40)}
    file = saved(schemas(**{f"S{number}": {"properties": fields} for number in range(40)}))
    text = text_of(file, "S0")
    assert "`to39`" in text and text.count("\n") < 200


def test_a_schema_with_too_many_fields_is_cut_and_says_so(saved):
    file = saved(schemas(Wide={"properties": {f"f{number}": {} for number in range(5100)}}))
    text = extract(file, "Wide", lines_max=10_000).content
    assert "The rest is left out" in text and "`f4999`" in text and "`f5099`" not in text


def test_encodings_and_links(saved):
    media = {"schema": {"type": "object"}, "encoding": {"photo": {"contentType": "image/png"}}}
    link = {"operationId": "readPet", "parameters": {"id": "$response.body#/id"}}
    post = {
        "requestBody": {"content": {"multipart/form-data": media}},
        "responses": {"201": {"description": "Made", "links": {"self": link}}},
    }
    text = text_of(saved({"paths": {"/pets": {"post": post}}}), "POST /pets")
    assert "  - Encoding of `photo`: Media type: `image/png`." in text
    assert "  - Leads on to `readPet`. `id` is `$response.body#/id`." in text


# Other files


def test_references_lead_to_other_files_only_inside_the_root(saved):
    fields = {
        "value": {"$ref": "parts/money.yaml"},
        "up": {"$ref": "../secret.yaml"},
        "hidden": {"$ref": ".secret.yaml"},
        "linked": {"$ref": "link.yaml"},
    }
    file = saved(schemas(Bill={"properties": fields}))
    secret = "description: Top secret"
    write(file.parent, {"../secret.yaml": secret, ".secret.yaml": secret})
    (file.parent / "link.yaml").symlink_to("../secret.yaml")
    saved("properties: {unit: {$ref: unit.yaml}, more: {$ref: money.yaml}}", "parts/money.yaml")
    saved("description: A currency", "parts/unit.yaml")
    result = query(file, "Bill", lines_max=100)
    text = result.documents[0].content
    assert "A currency" in text and "Top secret" not in text
    assert text.count("was not followed") == 3
    assert codes(result) == ["unread-declarations"]
    saved("description: A coin", "parts/unit.yaml")
    assert "A coin" in text_of(file, "Bill")


def test_no_address_in_a_description_is_requested_but_its_own_files(saved, serve, tmp_path):
    web, other = serve(tmp_path / "api"), serve(tmp_path / "api")
    fields = {
        "part": {"$ref": "part.yaml"},
        "route": {"$ref": "/pets"},
        "hidden": {"$ref": ".hidden.yaml"},
        "far": {"$ref": f"{other.url}/part.yaml"},
    }
    media = {
        "schema": {"properties": fields, "example": {"friend": {"$ref": "/pets/1.json"}}},
        "examples": {"a": {"externalValue": "/pets/2.json"}, "b": {"value": {"$ref": "/3.json"}}},
    }
    get = {"description": "Try [it](/pets).", "responses": {"200": {"content": {"*/*": media}}}}
    saved({"servers": [{"url": web.url}], "paths": {"/pets": {"get": get}}})
    saved("description: A part", "part.yaml")
    assert "A part" in text_of(f"{web.url}/api.yaml", "GET /pets")
    cli("index", f"{web.url}/api.yaml")
    assert set(web.paths) - {"/robots.txt"} == {"/api.yaml", "/part.yaml"}
    assert other.paths == []


def test_a_folder_has_its_descriptions_and_no_other_data(saved):
    folder = saved(BILLING, "billing/v1 spec.yml").parent.parent
    saved('{"name": "app", "dependencies": {"swagger": "2.0.1"}}', "package.json")
    saved("generator:\n  openapi: 3.0.0\n  paths: [src]\n", "settings.yaml")
    assert codes(result := query(folder, "give the money back")) == []
    assert (names(result)[0], result.sites[0].coverage) == ("refundInvoice", "full")
    saved(BILLING_JSON[:200], "cut.json")
    result = query(folder, "refundInvoice")
    assert (
        names(result)[0] == "refundInvoice" and "cut.json is damaged" in result.warnings[0].message
    )
    assert exists(folder, "voidInvoice") is None


@pytest.mark.parametrize("has_viewer", [False, True])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_descriptions_are_searched_with_a_folders_documents(tmp_path, has_viewer, is_indexed):
    files = {"api.yaml": BILLING, "guide.md": "# Herons\n\nThey wait."}
    viewer = {"index.html": f'{SWAGGER_UI}<script>SwaggerUIBundle({{url: "api.yaml"}})</script>'}
    folder = write(tmp_path / "team", files | (viewer if has_viewer else {}))
    with open(folder / "measurements.json", "wb") as data:
        data.truncate(70 * 2**20)
    if is_indexed:
        cli("index", folder)
    assert text_of(folder, "herons") == "They wait."
    assert "`204`: Cancelled" in text_of(folder, "POST /invoices/{id}:cancel")
    assert codes(result := query(folder, "give the money back")) == []
    assert (names(result)[0], result.sites[0].coverage) == ("refundInvoice", "full")


# Viewers

SWAGGER_UI = '<div id="swagger-ui"></div><script src="swagger-ui-bundle.js"></script>'
INITIALIZED = f'{SWAGGER_UI}<script src="./swagger-initializer.js"></script>'
VIEWERS = {
    "initializer": {
        "index.html": INITIALIZED,
        "swagger-initializer.js": '// url: "old.json"\nSwaggerUIBundle({url: "api.yaml"})',
    },
    "settings": {
        "index.html": INITIALIZED,
        "swagger-initializer.js": 'SwaggerUIBundle({url: "old.json", "configUrl": "/config"})',
        "config": '{"configUrl": "/config", "url": "/api.yaml", "validatorUrl": ""}',
    },
    "after a request": {
        "index.html": f'{SWAGGER_UI}<script>$.ajax({{url: "/token"}});'
        'SwaggerUIBundle({url: "api.yaml"})</script>'
    },
    "escaped": {"index.html": SWAGGER_UI + r'<script>SwaggerUI({url: "\/api\u002Eyaml"})</script>'},
    "embedded": {
        "index.html": f'{SWAGGER_UI}<script src="swagger-ui-init.js"></script>',
        "swagger-ui-init.js": f'var options = {{"swaggerDoc": {BILLING_JSON}}};',
    },
    "redoc": {"index.html": '<redoc spec-url="api.yaml"></redoc>'},
    "redoc's build": {
        "index.html": '<div id="redoc">Billing</div><script>'
        f'const __redoc_state = {{"spec":{{"data":{BILLING_JSON}}}}};</script>'
    },
    "scalar": {"index.html": '<script id="api-reference" data-url="/api.yaml"></script>'},
    "scalar's call": {
        "index.html": '<script src="scalar.js"></script>'
        "<script>Scalar.createApiReference('#app', {url: '/api.yaml'})</script>"
    },
    "scalar, embedded": {
        "index.html": f'<script id="api-reference" type="application/json">{BILLING_JSON}</script>'
    },
}


@pytest.mark.parametrize("viewer", VIEWERS)
def test_a_viewer_leads_to_its_description_served_or_saved(serve, tmp_path, viewer):
    folder = write(tmp_path / "site", files := VIEWERS[viewer] | {"api.yaml": BILLING})
    web = serve(folder)
    for location in (web.url, folder, folder / "index.html"):
        assert "How much to return" in text_of(location, "refundInvoice")
    assert {path.lstrip("/") for path in web.paths} <= {"", *files}


def test_a_viewer_of_several_descriptions_names_the_others(serve, saved):
    saved(BILLING)
    script = 'SwaggerUIBundle({urls: [{url: "api.yaml"}, {url: "staff.yaml"}]})'
    web = serve(saved(f"{SWAGGER_UI}<script>{script}</script>", "index.html").parent)
    (warning,) = query(web.url, "refundInvoice").warnings
    assert warning.code == "several-sites" and "staff.yaml" in warning.message


@pytest.mark.parametrize(
    ("url", "cause"), [("base + name", "only its scripts can tell"), ('"a.json"', "was not found")]
)
def test_a_viewer_without_a_description_says_so(serve, saved, url, cause):
    page = saved(f"{SWAGGER_UI}<script>SwaggerUIBundle({{url: {url}}})</script>", "index.html")
    message = str(failure(query, serve(page.parent).url, "pets"))
    assert cause in message and "Give the URL of the description" in message


def test_a_saved_viewer_does_not_lead_to_a_hidden_file(saved):
    saved(BILLING, ".private/api.yaml")
    script = '<script>SwaggerUIBundle({url: ".private/api.yaml"})</script>'
    page = saved(SWAGGER_UI + script, "index.html")
    assert "is not read on its word" in str(failure(query, page, "refundInvoice"))


# Flaws and limits

BOMB = "".join(f"x-{n}: &a{n} [{f'*a{n - 1},' * 9 if n else 'x'}]\n" for n in range(12))
FLAWS = {
    "cut": ("a.json", BILLING_JSON[:300], "cut short"),
    "cut before its version": ("a.json", json.dumps(schemas(A=to("B")))[:-2], "cut short"),
    "commented": ("a.json", f"// note\n{BILLING_JSON}", "not valid JSON: Expecting value: line 1"),
    "cut in a string": ("a.yaml", BILLING[:80], "line 3 is not valid YAML"),
    "cut between lines": ("a.yaml", BILLING.partition("  /inv")[0], "may be cut short"),
    "cut after a line": ("a.yaml", "openapi: 3.1.0\n", "may be cut short"),
    "empty": ("a.yaml", "", "is empty"),
    "aliases": ("a.yaml", BILLING + BOMB, "alias expansion"),
    "an alias of itself": ("a.yaml", f"{BILLING}x-a: &a [*a]", "holds itself"),
    "deep YAML": ("a.yaml", f"{BILLING}x-a: {'[' * 300}{']' * 300}", "nesting"),
    "deep JSON": ("a.json", f'{BILLING_JSON[:-1]}, "x": {"[" * 300}{"]" * 300}}}', "nesting"),
    "deeper JSON": ("a.json", f'{BILLING_JSON[:-1]}, "x": {"[" * 99_999}', "nesting"),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flawed_description_is_an_error_with_its_cause(saved, flaw):
    name, text, cause = FLAWS[flaw]
    message = str(failure(query, saved(text, name), "refund"))
    assert name in message and cause in message


def test_yaml_that_is_cut_but_valid_warns_and_denies_nothing(saved):
    file = saved(BILLING.partition("components:")[0])
    result = query(file, "refundInvoice", lines_max=100)
    assert "`#/components/schemas/Refund` leads to nothing" in result.documents[0].content
    assert "may be cut short" in result.warnings[0].message
    assert exists(file, "Refund") is None


def test_an_address_may_have_a_space_and_start_from_a_page_without_its_slash(serve, tmp_path):
    viewer = f'{SWAGGER_UI}<script>SwaggerUIBundle({{url: "our api.yaml"}})</script>'
    web = serve(write(tmp_path / "site", {"docs/index.html": viewer, "our api.yaml": BILLING}))
    assert "How much to return" in text_of(f"{web.url}/docs", "refundInvoice")


def test_a_route_with_another_method_is_no_exact_match(saved):
    assert codes(query(saved(BILLING), "PUT /invoices/{id}/refund")) == ["no-exact-match"]


def test_a_field_has_its_tightest_bound_and_a_title_that_says_something(saved):
    file = saved(
        "openapi: 3.1.0\npaths: {}\ncomponents:\n  schemas:\n    Pool:\n      properties:\n"
        "        max_size: {title: Max Size, allOf: [{maximum: 10}, {maximum: 100}]}\n"
        "        ttl: {title: Seconds until it drains}\n"
    )
    assert text_of(file, "Pool").endswith(
        "- `max_size`: any. Maximum: `10`.\n- `ttl`: any. Seconds until it drains"
    )
