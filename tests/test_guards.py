"""A site's text stays text, a root is a boundary, and credentials stay with their origin.

The address guards run on an injected resolver and transport: nothing is sent anywhere.
"""

import base64
import json
import os

import httpx
import pytest

from docpeek.fetching.network import Network
from docpeek.fetching.policy import Policy
from docpeek.operations.runtime import CallerContext, Runtime, on_behalf_of
from docpeek_cli.application import run
from helpers import (
    TINY,
    cache_files,
    cli,
    codes,
    configure,
    content_id,
    definition,
    extract,
    failure,
    names,
    packed_inventory,
    page,
    query,
    write,
)
from servers import redirect, reply


def test_escapes_and_hidden_text_are_stripped(tiny_folder):
    text = (
        "Seen\x1b[31m red&#27;]0;title&#7;\x08\u202e\U000e0041."
        '<span hidden>a</span><span style="display: '
        'none">b</span><span style="font-size:0">c</span>'
        '<span class="sr-only">d</span><!-- e --><template>f</template>'
        '<span aria-hidden="true">g</span></p>'
        '<div role="tabpanel" hidden>Panel.</div><details>'
        "<summary>More</summary>Folded.</details><p>"
    )
    lines = [
        "tiny.ebb py:function 1 api.html#$ -",
        "evil\x1b[2J.ebb py:function 1 api.html#tiny.ebb -",
    ]
    write(
        tiny_folder,
        {"api.html": page(definition("tiny.ebb", text)), "objects.inv": packed_inventory(*lines)},
    )
    assert extract(tiny_folder, "tiny.ebb").content == "Seen red.\n\nPanel.\n\n**More**\n\nFolded."
    assert "\x1b" not in cli("query-inventory", tiny_folder, "ebb\x1b[2J").stdout


@pytest.mark.parametrize(
    "term",
    [
        'water" OR x',
        "water'; DROP TABLE units; --",
        "NEAR(water *",
        "water title:x ^",
        "[bold]water[/x]",
    ],
)
def test_a_term_is_never_syntax(tiny_folder, term):
    cli("index", tiny_folder)
    assert set(codes(query(tiny_folder, term))) <= {"no-matches"}
    assert names(query(tiny_folder, "water out"))[0] == "tiny.ebb"


@pytest.mark.parametrize(
    "name",
    [
        "./../secret.html",
        "./%2e%2e/secret.html",
        "./a%2f..%2f..%2fsecret.html",
        "./..%5csecret.html",
        ".//../../secret.html",
        "./link.html",
        "./shown.html",
        "./.hidden.html",
        "./%2ehidden.html",
        "./notes.txt",
        "./index.html?asset=notes.txt",
        "./index.html?asset=../secret.html",
        "./index.html?asset=link.png",
        "./index.html?asset=.env.txt",
    ],
)
def test_nothing_but_a_sites_own_pages_and_assets_can_be_read(tiny_folder, name):
    secret = page("<p>SECRET</p>")
    write(tiny_folder.parent, {"secret.html": secret})
    links = '<p><img src="link.png"><a href=".env.txt">e</a><a href="../secret.html">s</a></p>'
    write(
        tiny_folder,
        {
            ".hidden.html": secret,
            "notes.txt": "SECRET",
            ".env.txt": "SECRET",
            "index.html": page(links),
        },
    )
    for link, target in [
        ("link.html", "../secret.html"),
        ("link.png", "../secret.html"),
        ("shown.html", ".hidden.html"),
    ]:
        (tiny_folder / link).symlink_to(target)
    assert "SECRET" not in str(failure(extract, tiny_folder, name))


def test_a_redirect_page_cannot_lead_outside_the_root(serve, tmp_path):
    write(tmp_path / "site", {"secret.html": TINY["api.html"]})
    refresh = '<html><meta http-equiv="refresh" content="0; url=../secret.html"></html>'
    write(tmp_path / "site/docs", TINY | {"api.html": refresh})
    web = serve(tmp_path / "site")
    assert failure(extract, f"{web.url}/docs", "tiny.ebb").code == "outside-root"
    assert "/secret.html" not in web.paths


class FakeInternet:
    """Hosts with made-up addresses. It notes the address that each request would have gone to."""

    def __init__(self, addresses, target=""):
        self.addresses, self.target, self.reached = addresses, target, []
        self.logins = set()

    async def resolve(self, host):
        answers = self.addresses.get(host, [host])
        return [answers.pop(0) if len(answers) > 1 else answers[0]]

    def answer(self, request):
        self.reached.append(request.url.host)
        self.logins.add(request.headers.get("Authorization"))
        if self.target and request.headers["Host"] == "docs.example":
            return httpx.Response(302, headers={"Location": self.target})
        body = TINY.get(request.url.path[1:] or "index.html")
        return httpx.Response(200 if body else 404, content=body)

    def scope(self, **policy):
        return on_behalf_of(
            CallerContext(
                policy=Policy(**policy),
                runtime=Runtime(Network(self.resolve, lambda *_: httpx.MockTransport(self.answer))),
            )
        )


PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "target",
    [
        "http://127.0.0.1/",
        "http://10.0.0.1/",
        "http://169.254.169.254/",
        "http://[::1]/",
        "http://[::ffff:10.0.0.1]/",
        "http://[64:ff9b::a00:1]/",
        "http://0.0.0.0/",
        "http://100.64.0.1/",
        "http://inner.example/",
    ],
)
def test_a_public_site_cannot_redirect_to_a_private_address(target):
    internet = FakeInternet({"docs.example": [PUBLIC], "inner.example": ["192.168.1.1"]}, target)
    with internet.scope():
        assert failure(query, "https://docs.example/", "ebb").code == "private-address"
    assert internet.reached == [PUBLIC]


@pytest.mark.parametrize("address", ["169.254.0.7", "224.0.0.7"])
def test_link_local_and_multicast_addresses_are_refused_even_where_private_ones_are_read(address):
    internet = FakeInternet({"wiki.example": [address]})
    with internet.scope():
        assert failure(query, "https://wiki.example/", "ebb").code == "private-address"
    assert internet.reached == []


def test_a_public_site_cannot_turn_private_between_requests():
    internet = FakeInternet({"docs.example": [PUBLIC, "10.0.0.1"]})
    with internet.scope():
        assert failure(query, "https://docs.example/", "ebb").code == "private-address"
    assert internet.reached == [PUBLIC]


def test_a_public_description_cannot_turn_private_for_its_other_files():
    class Api(FakeInternet):
        def answer(self, request):
            if request.url.path != "/api.json":
                return super().answer(request)
            self.addresses["docs.example"] = ["10.0.0.1"]
            paths = {"/ebb": {"get": {"operationId": "ebb"}}, "/flow": {"$ref": "flow.json"}}
            return httpx.Response(200, json={"openapi": "3.1.0", "paths": paths})

    internet = Api({"docs.example": [PUBLIC]})
    with internet.scope():
        assert "private-address" in codes(query("https://docs.example/api.json", "ebb"))
    assert "10.0.0.1" not in internet.reached


def test_a_public_site_may_redirect_to_another():
    with FakeInternet(
        {"docs.example": [PUBLIC], "new.example": [PUBLIC]}, "https://new.example/"
    ).scope():
        assert query("https://docs.example/", "ebb").location == "https://new.example"


def test_an_intranet_site_is_read_unless_the_operator_forbids_it():
    internet = FakeInternet({"wiki.example": ["10.0.0.1"]})
    with internet.scope():
        assert names(query("https://wiki.example/", "ebb"))[0] == "tiny.ebb"
    with internet.scope(private=False):  # the cache must not answer either
        assert failure(query, "https://wiki.example/", "ebb").code == "not-allowed"


def test_allowed_hosts_bind_redirects_and_ids_too():
    internet = FakeInternet(
        {"docs.example": [PUBLIC], "new.example": [PUBLIC]}, "https://new.example/"
    )
    with internet.scope(hosts=("docs.example",)):
        assert failure(query, "https://docs.example/", "ebb").code == "not-allowed"
        assert (
            failure(query, content_id=content_id("https://new.example:tiny.ebb")).code
            == "not-allowed"
        )
    assert internet.reached == [PUBLIC]


def require(web, header, value):
    web.routes["*"] = lambda handler: (
        handler.serve_file() if handler.headers[header] == value else reply(401)(handler)
    )


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def assert_never_stored(secret, result):
    assert (
        secret
        not in json.dumps(result.render_as_json())
        + base64.b64decode(result.documents[0].content_id).decode()
    )
    assert not any(secret.encode() in path.read_bytes() for path in cache_files())


def test_tokens_and_headers_by_variable(tiny, monkeypatch):
    require(tiny, "Authorization", "Bearer s3cret")
    assert failure(query, tiny.url, "ebb").code == "refused"
    configure(
        f'[hosts."{tiny.url}"]\ntoken-env = "DOCS_TOKEN"\nheaders-env = {{ X-Team = "DOCS_TEAM" }}'
    )
    monkeypatch.setenv("DOCS_TEAM", "blue")
    assert "DOCS_TOKEN" in str(failure(query, tiny.url, "ebb"))
    monkeypatch.setenv("DOCS_TOKEN", "s3cret")
    assert_never_stored("s3cret", query(tiny.url, "ebb"))
    assert tiny.requests[-1][1]["X-Team"] == "blue"


def test_a_login_in_the_url(tiny):
    require(tiny, "Authorization", basic("me:s3cret"))
    assert "wr0ng" not in str(failure(query, tiny.url.replace("//", "//me:wr0ng@"), "ebb"))
    assert_never_stored(
        "s3cret", query(tiny.url.replace("//", "//me:s3cret@") + "/?token=s3cret", "ebb")
    )


def test_netrc_but_not_its_default(tiny, tmp_path):
    require(tiny, "Authorization", basic("me:s3cret"))
    write(tmp_path, {"netrc": "default login me password s3cret\n"})
    assert failure(query, tiny.url, "ebb").code == "refused"
    write(tmp_path, {"netrc": "machine 127.0.0.1 login me password s3cret\n"})
    assert_never_stored("s3cret", query(tiny.url, "ebb"))


@pytest.mark.parametrize(("scheme", "login"), [("https", basic("me:s3cret")), ("http", None)])
def test_a_netrc_login_reaches_a_public_site_only_over_https(tmp_path, scheme, login):
    write(tmp_path, {"netrc": "machine docs.example login me password s3cret\n"})
    internet = FakeInternet({"docs.example": [PUBLIC]})
    with internet.scope():
        query(f"{scheme}://docs.example/", "ebb")
    assert internet.logins == {login}


@pytest.mark.parametrize("has_login", [False, True])
def test_a_team_gets_no_import_that_was_made_with_a_login(tmp_path, has_login):
    site, internet = "https://docs.example/", FakeInternet({"docs.example": [PUBLIC]})
    write(tmp_path, {"netrc": "machine docs.example login me password s3cret\n" * has_login})
    with internet.scope():
        assert run(["index", site, "--export", "carried"]) == 0
    (tmp_path / "netrc").unlink()
    cli("index", "--import", "carried", "--replace")
    with internet.scope(private=False, logins=False):
        if has_login:
            assert failure(query, site, "tiny.ebb", offline=True).code == "not-allowed"
        else:
            assert query(site, "tiny.ebb", offline=True).documents


def test_a_netrc_login_does_not_follow_a_redirect_to_another_port(
    serve, tiny, tiny_folder, tmp_path
):
    write(tmp_path, {"netrc": "machine 127.0.0.1 login me password s3cret\n"})
    other = serve(tiny_folder)
    tiny.routes["/api.html"] = redirect(f"{other.url}/api.html")
    query(tiny.url, "ebb")
    assert tiny.requests[0][1]["Authorization"] == basic("me:s3cret")
    assert [headers["Authorization"] for _, headers in other.requests] == [None]


def test_a_credential_does_not_follow_a_redirect(serve, tiny, tmp_path, monkeypatch):
    first = serve(tmp_path)
    first.routes["*"] = redirect(f"{tiny.url}/")
    configure(f'[hosts."{first.url}"]\ntoken-env = "T"\nheaders-env = {{ X-Key = "T" }}')
    monkeypatch.setenv("T", "s3cret")
    query(first.url, "ebb")
    assert first.requests[0][1]["X-Key"] == "s3cret"
    assert tiny.requests and not any("s3cret" in str(headers) for _, headers in tiny.requests)


def test_a_project_cannot_name_credentials_or_loosen_anything(tiny, monkeypatch, tmp_path):
    monkeypatch.setenv("T", "s3cret")
    write(
        tmp_path / "project",
        {".docpeek.toml": f'deadline-seconds = 0\n[hosts."{tiny.url}"]\ntoken-env = "T"'},
    )
    assert codes(query(tiny.url, "ebb")) == ["ignored-setting"] * 2
    assert not any("s3cret" in str(headers) for _, headers in tiny.requests)


@pytest.mark.skipif(os.name == "nt", reason="proxies come from the registry there")
def test_a_proxy(serve, tiny_folder, monkeypatch):
    proxy = serve(tiny_folder)

    def relay(handler):
        handler.path = handler.path.removeprefix("http://docs.invalid")
        handler.serve_file()

    proxy.routes["*"] = relay
    monkeypatch.setenv("http_proxy", proxy.url)
    assert names(query("http://docs.invalid/", "ebb"))[0] == "tiny.ebb"
    monkeypatch.setenv("no_proxy", "docs.invalid")
    assert failure(query, "http://docs.invalid/other/", "ebb").code == "unreachable"


@pytest.mark.parametrize(
    "location",
    [
        "http://me:s3cret/x@docs.invalid/",
        "http://me:s3cret#x@docs.invalid/",
        "me:s3cret@docs.invalid/docs/",
    ],
)
def test_a_malformed_login_is_not_quoted(location):
    assert "s3cret" not in str(failure(query, location, "x"))
