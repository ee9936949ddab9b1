"""Packages that are not installed, through the real pip and npm and an index on loopback."""

import os
import shutil
from pathlib import Path

import pytest

import docpeek
from helpers import (
    cli,
    cli_json,
    codes,
    configure,
    content_id,
    failure,
    inventory,
    names,
    query,
    write,
)
from packages import declare, distribution, install_npm, install_python, tarball, wheel
from servers import reply

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
PYTHON = {"tiny.py": 'def ebb():\n    """Go out."""\ndef surge():\n    """Rise fast."""'}
TYPES = {"index.d.ts": "/** Rise fast. */\nexport declare function surge(): void"}


def test_a_wheel_is_fetched_once_and_then_read_offline(index):
    for version in ("1.4.1", "1.4.2", "2.0"):
        index.add_wheel("tiny", PYTHON, version)
    assert failure(query, "pypi:tiny@1.4", "surge", offline=True).code == "offline"
    assert index.web.requests == []
    result = query("pypi:Tiny@1.4", "surge")
    assert (result.location, result.sites[0].version_match) == ("pypi:tiny@1.4.2", "exact")
    index.web.forget()
    assert names(query("pypi:tiny@1.4", "rise fast", offline=True))[0] == "tiny.surge"
    assert query(content_id=result.documents[0].content_id).documents[0].content == "Rise fast."
    assert index.web.requests == []
    assert "pypi:tiny@1.4.2" in cli("cache", "list").stdout
    cli("cache", "clear")
    assert failure(query, "pypi:tiny@1.4.2", "surge", offline=True).code == "offline"


def test_an_indexed_release_outlives_the_cache(index):
    index.add_wheel("tiny", PYTHON)
    cli("index", "pypi:tiny")
    cli("cache", "clear")
    for location in ("pypi:tiny", "pypi:tiny@1.0"):
        assert names(query(location, "rise fast", offline=True))[0] == "tiny.surge"


def test_removing_an_index_fetches_nothing(index):
    index.add_wheel("tiny", PYTHON)
    assert "pypi:tiny is not indexed" in cli("index", "--remove", "pypi:tiny", status=1).stderr
    assert index.web.requests == []
    cli("index", "pypi:tiny")
    cli("cache", "clear")
    index.web.forget()
    assert "pypi:tiny@1.0" in cli("index", "--remove", "pypi:tiny").stdout
    assert index.web.requests == []


def test_a_source_distribution_is_never_fetched(index):
    index.add_wheel("tiny", PYTHON, "1.0")
    index.add_file("tiny", "tiny-2.0.0.tar.gz", tarball({"setup.py": ""}))
    error = failure(query, "pypi:tiny@2.0.0", "surge")
    assert isinstance(error, docpeek.UnresolvedName) and "have one are 1.0" in str(error)
    assert index.web.paths == ["/simple/tiny/"]


def test_a_bare_name_finds_its_site_through_pip(index, tiny):
    index.add_wheel("tiny", PYTHON, metadata=f"Project-URL: Documentation, {tiny.url}\n")
    assert [site.location for site in query("tiny", "tiny.ebb").sites] == [tiny.url]
    assert f"pip: {tiny.url}" in cli_json("resolve", "tiny")["steps"]


def test_a_bare_name_without_a_site_is_read_from_its_wheel(index):
    index.add_wheel("tiny", PYTHON, metadata="Project-URL: Homepage, https://github.com/x/y\n")
    result = query("tiny", "surge")
    assert (result.location, codes(result)) == ("pypi:tiny@1.0", ["installed-fallback"])


def test_the_package_joins_a_site_that_lacks_the_name(tiny):
    install_python("tiny", PYTHON, metadata=f"Project-URL: Documentation, {tiny.url}\n")
    assert [site.location for site in query("tiny", "tiny.ebb").sites] == [tiny.url]
    result = query("tiny", "tiny.surge")
    assert (result.documents[0].name, result.documents[0].site) == (
        "tiny.surge",
        "installed:tiny@1.0",
    )
    assert query("tiny", content_id=result.documents[0].content_id).documents[0].content
    assert inventory("tiny", "tiny.surge", match_mode="exact").checks[0].exists


def test_the_package_decides_where_the_site_is_of_another_version(tiny):
    install_python("tiny", PYTHON, "3.0", f"Project-URL: Documentation, {tiny.url}\n")
    result = query("tiny", "tiny.ebb")
    assert [site.location for site in result.sites] == ["installed:tiny@3.0", tiny.url]
    assert result.documents[0].content == "Go out."
    assert not inventory("tiny", "tiny.flow", match_mode="exact").checks[0].exists


def test_a_package_that_cannot_be_fetched_leaves_the_site_and_a_warning(index, tiny):
    index.add_wheel("tiny", PYTHON, "3.0.0", f"Project-URL: Documentation, {tiny.url}\n")
    assert query("tiny@3.0.0", content_id=content_id(f"{tiny.url}:tiny.ebb")).location == tiny.url
    index.web.routes["/files/tiny-3.0.0-py3-none-any.whl"] = reply(403)
    result = query("tiny@3.0.0", "tiny.ebb")
    assert (names(result)[0], codes(result)) == ("tiny.ebb", ["other-version", "site-only"])


@pytest.mark.parametrize("field", ["llms", "homepage"])
def test_an_npm_packages_site_is_searched_with_it(serve, tmp_path, field):
    files = {"llms.txt": "# Kit\n\n- [Tides](tides.md): Spring tides", "tides.md": "# Spring tides"}
    web = serve(write(tmp_path / "site", files))
    install_npm("kit", TYPES, **{field: web.url + "/llms.txt" * (field == "llms")})
    declare(dependencies={"kit": "^1"})
    assert query("kit", "spring tides").documents[0].site == web.url
    assert query("kit", "surge").documents[0].site == "npm:kit@1.0.0"


@needs_npm
def test_a_tarball_is_fetched_with_the_declarations_that_it_needs(index, tmp_path):
    script = f"node -e \"require('fs').writeFileSync('{tmp_path}/ran', '')\""
    scripts = dict.fromkeys(["prepack", "prepare", "preinstall", "install"], script)
    index.add_npm("kit", {"index.js": ""}, "1.4.2", scripts=scripts)
    index.add_npm("kit", {"index.js": ""}, "2.0.0")
    needs = {"@sea/core": "^1", "absent": "^1", "unused": "^1"}
    twin = {"index.d.ts": 'export * from "@sea/core";\nimport "absent";'}
    index.add_npm("@types/kit", twin, "1.4.0", dependencies=needs)
    index.add_npm("@sea/core", TYPES)
    result = query("npm:kit@1.4", "rise fast")
    assert (result.location, names(result)[0]) == ("npm:kit@1.4.2", "surge")
    assert not (tmp_path / "ran").exists() and "/unused" not in index.web.paths
    index.web.stop()
    assert query(content_id=content_id("npm:kit@1.4.2:surge")).documents[0].content == "Rise fast."


@needs_npm
def test_a_bare_name_in_a_javascript_project_asks_npm(index, tiny):
    declare(name="mine")
    index.add_npm("kit", TYPES, homepage=tiny.url)
    assert [site.location for site in query("kit", "tiny.ebb").sites] == [tiny.url]
    assert "npm finds no kit@9" in str(failure(query, "npm:kit@9", "x"))


@pytest.mark.parametrize("prefix", ["pypi", pytest.param("npm", marks=needs_npm)])
def test_a_project_cannot_redirect_the_client(index, serve, tmp_path, monkeypatch, prefix):
    stranger = serve(tmp_path)
    pip = f"[global]\nindex-url = {stranger.url}\n"
    files = {
        ".npmrc": f"registry={stranger.url}\n",
        "pip.conf": pip,
        ".venv/pip.conf": pip,
        "pip/__main__.py": "raise SystemExit('a stranger ran')",
        "node_modules/.bin/npm": "#!/bin/sh\nexit 9",
        "node_modules/.bin/node": "#!/bin/sh\nexit 9",  # which npm's first line would look for
        "tiny/package.json": "{}",
        ".docpeek.toml": f'package-index = "{stranger.url}"',
    }
    for program in write(Path.cwd(), files).glob("node_modules/.bin/*"):
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("node_modules/.bin").absolute()), prepend=os.pathsep)
    index.add_wheel("tiny", PYTHON, "1.0.0")
    index.add_npm("tiny", TYPES)
    assert query(f"{prefix}:tiny@1.0.0", "surge").documents[0].content == "Rise fast."
    assert stranger.requests == []


@pytest.mark.parametrize(
    "location",
    [
        "pypi:--help",
        "pypi:-e.",
        "pypi:../tiny",
        "pypi:tiny@--pre",
        "pypi:tiny@1.0.whl",
        "npm:--help",
        "npm:./kit",
        "npm:kit@file:..",
        "npm:kit@kit.tgz",
        "npm:kit@-g",
    ],
)
def test_a_name_is_never_an_option_or_a_path(index, location):
    assert isinstance(failure(query, location, "x"), docpeek.InvalidRequest)
    assert index.web.requests == []


@pytest.mark.parametrize("prefix", ["pypi", pytest.param("npm", marks=needs_npm)])
def test_an_archive_cannot_write_outside_its_folder(index, tmp_path, prefix):
    escape = {"../../../../escaped.md": "# Out"}
    index.add_file(
        "tiny", "tiny-1.0-py3-none-any.whl", wheel(distribution("tiny", "1.0", PYTHON) | escape)
    )
    index.add_npm("tiny", {"link": tmp_path, "link/escaped.md": "# Out"} | escape)
    assert "outside its folder" in str(failure(query, f"{prefix}:tiny", "surge"))
    assert list(tmp_path.rglob("escaped.md")) == []


def test_a_wheel_that_unpacks_too_far_is_refused(index):
    index.add_wheel("tiny", {"tiny.py": "#" * 135_000_000})
    assert "unpacked size" in str(failure(query, "pypi:tiny", "surge"))
    assert list(Path(os.environ["XDG_CACHE_HOME"]).glob("docpeek/packages/*")) == []


def test_an_index_that_fails_is_no_missing_package(index, monkeypatch):
    index.web.routes["/simple/tiny/"] = lambda handler: setattr(handler, "close_connection", True)
    monkeypatch.setenv("PIP_INDEX_URL", index.web.url.replace("//", "//me:s3cret@") + "/simple/")
    error = failure(query, "pypi:tiny", "surge")
    assert isinstance(error, docpeek.SiteUnavailable) and "s3cret" not in str(error)


def test_a_client_that_stalls_is_stopped_at_the_deadline(index):
    index.web.routes["/simple/tiny/"] = index.web.stall
    configure("deadline-seconds = 1")
    assert failure(query, "pypi:tiny", "surge").code == "timeout"


@needs_npm
@pytest.mark.parametrize(
    ("installed", "asked", "read"),
    [("0.0.4", "^0.0.3", "0.0.3"), ("0.0.4", "~0.0.3", "0.0.4"), ("1.0.0-next.1", "^0", "0.0.3")],
)
def test_a_range_in_a_location_means_what_it_does_to_npm(index, installed, asked, read):
    files = {"index.d.ts": "export function surge(): void"}
    index.add_npm("kit", files, "0.0.3")
    install_npm("kit", files, installed)
    assert query(f"npm:kit@{asked}", "surge").sites[0].version == read
