"""An export holds what was asked for, and no credential."""

import base64
import gzip
import json
import os
from pathlib import Path
from urllib.parse import quote

import pytest

from helpers import (
    TINY,
    cli,
    codes,
    configure,
    definition,
    extract,
    index_file,
    inventory,
    names,
    packed_inventory,
    page,
    query,
    write,
)
from packages import install_python
from servers import redirect

FILE = Path("carried.docpeek")
TOKEN = "tK0a1b2c3d4e5f6a7b8c9d"
GUIDE = "# Guide\n\nRinse the tank weekly.\n"
PRIVATE = "# Salaries\n\nThe barnacle budget is confidential.\n"
SITE = {
    "index.html": page("<h1>Front</h1><p>The barnacle budget.</p>"),
    "open/index.html": page("<h1>Open</h1><p>The open part.</p>").replace('"./"', '"../"'),
    "open/tank.html": page(
        "<h1>Tank</h1>" + definition("lib.rinse", "Rinse the tank weekly.")
    ).replace('"./"', '"../"'),
    "opener.html": page("<h1>Salaries</h1>" + definition("lib.barnacle", "The barnacle budget.")),
    "objects.inv": packed_inventory(
        "index std:doc -1 index.html Front",
        "open std:doc -1 open/index.html Open",
        "lib.rinse py:function 1 open/tank.html#$ -",
        "lib.barnacle py:function 1 opener.html#$ -",
    ),
}


def exported(location, *options):
    cli("index", location, "--export", FILE, *options)
    return gzip.decompress(FILE.read_bytes()).decode()


def holds_only_the_guide(text):
    return "Rinse the tank" in text and not any(w in text.lower() for w in ("barnacle", "salar"))


# Only what was asked for


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("file", "location"),
    [
        ("guide.md", "guide.md"),
        ("README.md", "README.md"),
        ("my guide.txt", "my guide.txt"),
        ("llms-full.txt", "llms-full.txt"),
        ("open/README.md", "open"),
        ("open/guide.md", "open/"),
    ],
)
def test_a_file_or_a_subfolder_goes_without_its_neighbours(file, location, is_indexed):
    write(Path("notes"), {file: GUIDE, "salaries.md": PRIVATE, "opener.md": PRIVATE})
    if is_indexed:
        cli("index", "./notes")
    assert holds_only_the_guide(exported(f"notes/{location}"))
    cli("index", "./there", "--import", FILE)
    assert "weekly" in query("./there", "rinse the tank").documents[0].content


def test_a_reference_takes_no_title_or_path_from_a_neighbour():
    references = "See [](pay), {ref}`pay`, {ref}`this <pay>` and [that](../rota.md#rota).\n"
    files = {"salaries.md": f"(pay)=\n{PRIVATE}", "rota.md": "# Rota"}
    write(Path("notes"), files | {"open/guide.md": f"{GUIDE}\n{references}\n## On [](pay)\n\nEnd."})
    cli("index", "./notes")
    text = exported("notes/open/guide.md")
    assert holds_only_the_guide(text) and "See pay, pay, this and [that](" in text


@pytest.mark.parametrize(
    ("location", "expected"),
    [("open/guide.md", []), ("open", []), ("torn", ["unread-files"]), ("", ["unread-files"])],
)
def test_a_part_has_only_its_own_flaws(location, expected):
    files = {"open/guide.md": GUIDE, "open/tank.png": "", "torn/guide.md": GUIDE + "Twice."}
    cli("index", write(Path.cwd() / "notes", files | {"torn/bad.ipynb": "{broken"}))
    exported(f"notes/{location}")
    cli("index", "./there", "--import", FILE)
    result = query("./there", "rinse the tank")
    assert (codes(result), result.sites[0].coverage == "full") == (expected, not expected)


def test_an_html_file_goes_alone_even_if_it_is_the_front_page():
    files = {"index.html": SITE["open/tank.html"], "opener.html": SITE["opener.html"]}
    assert holds_only_the_guide(exported(write(Path.cwd() / "site", files) / "index.html"))


def test_an_api_description_goes_without_its_neighbours():
    paths = {"/tank": {"get": {"operationId": "rinse", "summary": "Rinse the tank."}}}
    api = json.dumps({"openapi": "3.0.0", "info": {"title": "Tanks"}, "paths": paths})
    write(Path("notes"), {"api.json": api, "salaries.md": PRIVATE})
    assert holds_only_the_guide(exported("notes/api.json"))


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize("is_alias", [False, True])
@pytest.mark.parametrize("part", ["open/", "open/tank.html"])
def test_a_part_of_a_site_goes_alone_and_denies_no_other(
    serve, tmp_path, is_served, is_alias, part
):
    folder = write(tmp_path / "site", SITE)
    root = serve(folder).url if is_served else str(folder)
    configure(f'[sources]\nwiki = "{root}/{part}"')
    assert holds_only_the_guide(exported("wiki" if is_alias else f"{root}/{part}"))
    there = root if is_served else "./there"
    cli("index", there, "--import", FILE, "--replace")
    assert names(query(there, "lib.rinse", offline=True))[0] == "lib.rinse"
    assert inventory(there, "lib.barnacle", match_mode="exact").checks[0].exists is None


def test_a_part_is_kept_through_a_redirect_and_a_front_door_is_the_whole(serve, tmp_path):
    web = serve(write(tmp_path / "site/1.0", SITE).parent)
    web.routes["/latest/open/"] = redirect("/1.0/open/")
    web.routes["/"] = redirect("/1.0/open/tank.html")
    assert holds_only_the_guide(exported(f"{web.url}/latest/open/"))
    for door in ("/", "/1.0/index.html", "/1.0/objects.inv"):
        assert "barnacle" in exported(web.url + door, "--replace")


def test_a_page_of_a_package_goes_alone():
    modules = {"__init__": "", "tank": '"""Rinse the tank."""', "pay": '"""The barnacle budget."""'}
    install_python("tiny", {f"tiny/{name}.py": text for name, text in modules.items()})
    url = query("installed:tiny", "rinse the tank").documents[0].url
    assert holds_only_the_guide(exported(url.partition("#")[0]))


def test_less_than_a_page_is_refused():
    write(Path("notes"), {"guide.md": GUIDE + PRIVATE})
    assert "#anchor" in cli("index", "notes/guide.md#guide", "--export", FILE, status=2).stderr
    assert not FILE.exists()


def test_an_export_overwrites_only_that_of_the_same_location(serve, tmp_path):
    write(Path(), {"a/docs/guide.md": GUIDE, "a/docs/pay.md": PRIVATE, "b/docs/guide.md": GUIDE})
    url = serve(write(tmp_path / "site", SITE)).url
    exported(f"{url}/opener.html")
    for location in ("a/docs", "b/docs", "a/docs/guide.md", "a/docs/pay.md", url, f"{url}/open/"):
        before = FILE.read_bytes()
        assert "--replace" in cli("index", location, "--export", FILE, status=1).stderr
        assert FILE.read_bytes() == before
        assert exported(location, "--replace") == exported(location)


# No credential


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize("secret", [TOKEN, "p@ss/w*rd_+1?x"])
@pytest.mark.parametrize("way", ["user", "name", "password", "query", "netrc", "token", "cookie"])
def test_the_users_credential_goes_in_no_spelling(serve, tmp_path, monkeypatch, secret, way):
    spellings = [
        secret,
        secret.upper(),
        quote(secret, safe=""),
        quote(quote(secret, safe=""), safe=""),
        "".join(f"%{byte:02x}" for byte in secret.encode()),
        secret.encode().hex(),
        *(encoded(f"{before}{secret}!") for before in ("", "a", "ab")),
    ]
    body = "".join(
        f'<h2 id="a{at}">{one}</h2><p>{one} <img alt="{one}" src="https://x.example/{quote(one)}">'
        f'<a href="more.html">{one}</a></p><pre>{one}</pre>'
        for at, one in enumerate(spellings)
    )
    files = {
        "api.html": page("<h1>API</h1>" + body + definition("tiny.ebb", "Let the water out.")),
        "objects.inv": packed_inventory(
            f"tiny.ebb py:function 1 api.html#$ {secret}", "tiny.flow py:function 1 more.html#$ -"
        ),
    }
    url, safe = serve(write(tmp_path / "site", TINY | files)).url, quote(secret, safe="")
    logins = {"user": f"{safe}:", "name": f"{safe}:x-oauth-basic", "password": f"me:{safe}"}
    given = url.replace("//", f"//{logins[way]}@") if way in logins else url
    if way == "netrc":
        Path(os.environ["NETRC"]).write_text(f"machine 127.0.0.1 login me password {secret}")
    if way in ("token", "cookie"):
        monkeypatch.setenv("SECRET", secret if way == "token" else f"a=b; session={secret}; c=d")
        configure(f'[hosts."{url}"]\nheaders-env = {{ Cookie = "SECRET" }}')
    cli("index", given + f"?access_token={safe}" * (way == "query"))
    # By the time of the export, nothing names the credential any more.
    monkeypatch.delenv("SECRET", raising=False)
    Path(os.environ["NETRC"]).write_text("")
    text = exported(url).replace("\\", "").lower()
    assert [one for one in spellings if one[4:-4].lower() in text] == []
    assert secret[-8:].lower() not in text
    cli("index", "--import", FILE, "--replace")
    assert extract(url, "tiny.ebb").content == "Let the water out."


def test_an_index_holds_no_credential_that_the_site_does_not_repeat(tiny):
    cli("index", tiny.url.replace("//", f"//me:{TOKEN}@"))
    assert TOKEN.encode() not in index_file().read_bytes()


@pytest.mark.parametrize(
    "url",
    [
        f"https://files.example/a.zip?token={TOKEN}",
        f"https://files.example/a.zip?v=1&X-Amz-Signature={TOKEN}&X-Amz-Expires=60",
        f"https://files.example/a.zip?sv=2020&sig=ab%2B{TOKEN}%3D",
        f"https://files.example/a.zip?unheard_of={TOKEN}",
        f"https://files.example/app#access_token={TOKEN}",
        f"https://files.example/go?to=https%3A%2F%2Fb.example%2F%3Fkey%3D{TOKEN}",
        f"https://ci:{TOKEN}@files.example/",
        f"git+ssh://{TOKEN}@files.example/a.git",
        f"https://files.example/?user%5Btoken%5D={TOKEN}",
        f"https://files.example/?token[]={TOKEN}",
        f"https://files.example/a;user=sa;password={TOKEN};encrypt=true",
        f"https://files.example/t/{TOKEN}/simple/",
        f"https://files.example/auth/token/{TOKEN}",
        f"https://files.example/api/webhooks/1234/{TOKEN}",
        f"https://hooks.files.example/services/T01/B02/{TOKEN}",
        f"https://files.example/bot1234:{TOKEN}/send",
    ],
)
def test_a_urls_credential_goes_from_every_kind_of_link(url):
    ways = (
        "[a]({}) ![b]({}) <{}> {} `{}`\n\n[c][d]\n\n[d]: {}\n\n```\nget '{}'\n```\n\n## {}\n\nEnd."
    )
    write(Path("notes"), {"guide.md": GUIDE + ways.replace("{}", url), "b.md": "# B"})
    text = exported("./notes")
    assert TOKEN.lower() not in text.lower() and "files.example" in text


@pytest.mark.parametrize(
    "url",
    [
        "https://bob:Xk%249fQ2mZp7Lw@files.example/r",
        "https://bob:Xk$9fQ2mZp7Lw@files.example/r",
        "https://bob:$9fQ2mZp7Lw@files.example/r",
        "https://bob:X(k)*mZpLw@files.example/r",
        "https://bob:wJal3/K7mZpLw@files.example/r",
        "https://glpat-AbCd_EfGh-IjKl3nmZpLw@files.example/",
        "https://ghp_abcdEFGHijklMNOPqrstmZpLw:x-oauth-basic@files.example/",
        "https://files.example/?password=Tr0ub4dor$3mZpLw",
        "https://files.example/?pwd=a(1)b*mZpLw&v=2",
        "https://files.example/?key=AIzaSyDabcdEFGhijKLmnoPQRstumZpLw",
        "https://files.example/?user[password]=hunter2mZpLw",
        "jdbc:sqlserver://files.example;user=sa;password=Jdbc9mZpLw",
        "jdbc:sqlserver://files.example;password={Jdbc9mZpLw};user=sa",
    ],
)
def test_a_credential_goes_whatever_its_characters(url):
    ways = "[a]({})\n\n<{}>\n\n{}\n\n`{}`\n\n```\nget '{}'\n```\n"
    write(Path("notes"), {"guide.md": GUIDE + ways.replace("{}", url)})
    text = exported("./notes")
    assert "mzp" not in text.lower() and "files.example" in text


def test_ordinary_parameters_and_code_stay():
    commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
    links = [
        f"https://a.example/compare?base={commit}",
        f"https://a.example/me/hooks/commit/{commit}",
        "https://a.example/?authMechanism=SCRAM-SHA-256&SignatureMethod=HmacSHA256",
        "https://a.example/?password_encryption=scram-sha-256&max_tokens=100&use_token=true",
        "https://a.example/?auth=oauth&token_type_hint=refresh_token&code=ERR_404_NOT_FOUND",
        "https://a.example/?client_id=6731de76-14a6-49ae-97bc-6eba6914391e",
        "https://a.example/d/1aB2cD3eF4gH5iJ6kL7mN8/edit#heading=h.abc123def456ghi7",
        "https://a.example/t/how-to-use-base64encoding/123?key=maximumPoolSizeForReads",
    ]
    code = [
        commit,
        "if (flags&auth_mask==AUTH_MODE_SHA256 || flags&token==TOKEN_UTF16) n=0;pass=nPass2+1;",
        "https://me:$DB_PASS2@a.example/?token=$(cat t1)&password={pass1}&secret=%DB_KEY%",
        "http://localhost:4873/@scope/a http://localhost:$PORT/a@1.2.3",
        "ssh://continuous-integration-user@a.example",
    ]
    prose = " ".join(f"[a]({link})" for link in links)
    write(Path("notes"), {"a.md": "\n".join(["# A", prose, "```", *links, *code, "```"])})
    text = exported("./notes")
    assert "REMOVED" not in text and [each for each in links + code if each not in text] == []


@pytest.mark.parametrize("is_own", [False, True])
def test_a_header_that_is_no_credential_stays(serve, tmp_path, monkeypatch, is_own):
    values = {"Stage": "production", "Accept": "application/json", "Pin": TOKEN}
    said = definition("tiny.ebb", " ".join(values.values()))
    url = serve(write(tmp_path / "site", TINY | {"api.html": page(said)})).url
    for name, value in values.items():
        monkeypatch.setenv(name.upper(), value)
    headers = ", ".join(f'{name} = "{name.upper()}"' for name in values)
    configure(f'[hosts."{url if is_own else "other.example"}"]\nheaders-env = {{ {headers} }}')
    assert "production application/json REMOVED" in exported(url)


def test_a_token_in_the_sites_own_path_goes(serve, tmp_path):
    url = serve(write(tmp_path / "site" / TOKEN, TINY).parent).url
    assert TOKEN not in exported(f"{url}/{TOKEN}/")
    cli("index", f"{url}/docs", "--import", FILE)
    assert extract(f"{url}/docs", "tiny.ebb", offline=True).content == "Let the water out."


def test_a_token_of_one_pages_link_goes_from_the_others_too():
    link = f"# A\n\n[a](https://files.example/?token={TOKEN})"
    write(Path("notes"), {"a.md": link, "b.md": f"# Key {TOKEN}\n\nUse {TOKEN}."})
    assert TOKEN.lower() not in exported("./notes").lower()


def test_examples_and_plain_words_stay(serve, tmp_path):
    kept = [
        "postgresql://scott:tiger@localhost/db",
        "https://user:password@example.org/?token=YOUR_TOKEN",
        "https://example.org/?api_key=${KEY}",
        "ssh://ec2-user@example.org",
        "readonly tank, b64encode",
    ]
    links = ["https://v.example/?v=dQw4w9WgXcQ", f"https://g.example/commit?id={'a1' * 20}"]
    body = "<pre>" + "\n".join(kept) + "</pre>" + "".join(f'<a href="{u}">see</a>' for u in links)
    web = serve(
        write(tmp_path / "site", TINY | {"api.html": page(body + definition("tiny.ebb", "Out."))})
    )
    text = exported(web.url.replace("//", "//readonly:tank@") + "?highlight=b64encode")
    assert [each for each in kept + links if each not in text] == []
