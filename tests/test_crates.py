"""From a crate's name to its documentation."""

import shutil
import tomllib
from pathlib import Path

import pytest

import docpeek
from helpers import configure, failure, label, names, query, write
from servers import redirect, reply

PUBLIC = "registry+https://forge.invalid/rust-lang/crates.io-index"


@pytest.fixture
def host(serve, built, tmp_path):
    """Laid out and redirected as docs.rs does."""
    shutil.copytree(built("rustdoc"), tmp_path / "host/tide-pool/1.4.0")
    web = serve(tmp_path / "host")
    for version in ("1.4.0", "~1.4", "latest"):
        web.routes[f"/tide-pool/{version}/"] = redirect("/tide-pool/1.4.0/tide_pool/")
    configure(f'crate-docs = "{web.url}"')
    return web


def test_the_version_is_the_one_that_the_workspace_uses(host):
    lock = "".join(
        f'[[package]]\nname = "tide-pool"\nversion = "{v}"\nsource = "{PUBLIC}"\n'
        for v in ("1.4.0", "2.0.0")
    )
    lock += '[[package]]\nname = "mine"\nversion = "0.1.0"\ndependencies = ["tide-pool 1.4.0"]\n'
    write(
        Path.cwd(),
        {"Cargo.lock": lock, "Cargo.toml": '[dependencies]\ntide-pool = "1"\nown = { path = "x" }'},
    )
    for location in ("crate:tide-pool", "@project"):
        result = query(location, "Gauge::new")
        assert (label(result), names(result)[0]) == (
            ("tide_pool", "1.4.0", "1.4.0", "exact"),
            "tide_pool::Gauge::new",
        )


def test_a_series_is_asked_for_as_that_series(host):
    del host.routes["/tide-pool/latest/"]
    assert label(query("crate:tide-pool@1.4", "Gauge")) == ("tide_pool", "1.4", "1.4.0", "exact")
    assert "/tide-pool/1.4/" not in host.paths


def test_a_failed_build_is_no_site(host):
    host.routes["/broken/latest/"] = redirect("/crate/broken/latest")
    host.routes["/crate/broken/latest"] = reply(200, "<h1>broken</h1><p>It failed to build.</p>")
    assert "its build failed" in str(failure(query, "crate:broken", "build"))


def test_an_older_rustdoc(host, tmp_path):
    for path in (tmp_path / "host").rglob("*.html"):
        old = path.read_bytes().replace(b'<meta name="rustdoc-vars"', b'<div id="rustdoc-vars"')
        path.write_bytes(old.replace(b'<meta name="generator" content="rustdoc">', b""))
    assert query("crate:tide-pool", "Gauge").sites[0].processor == "rustdoc"


WORKSPACE = """
[workspace.dependencies]
pool = { package = "tide-pool", version = "1" }
own = { path = "own" }
"""
MEMBER = """
[dependencies]
own.workspace = true
[target.'cfg(unix)'.dependencies]
pool = { workspace = true }
"""


def test_renamed_inherited_and_local_dependencies(host, monkeypatch):
    write(Path.cwd(), {"Cargo.toml": WORKSPACE, "app/Cargo.toml": MEMBER})
    monkeypatch.chdir("app")
    for location in ("@project", "crate:pool", "pool"):
        assert names(query(location, "Gauge::new"))[0] == "tide_pool::Gauge::new"
    assert isinstance(failure(query, "crate:own", "x"), docpeek.UnresolvedName)
    assert not any(path.startswith(("/own", "/pool")) for path in host.paths)


def test_documentation_on_disk_is_used(host, built, tmp_path, monkeypatch):
    shutil.copytree(built("rustdoc"), "target/doc")
    home = write(tmp_path / "rustup", {"settings.toml": 'default_toolchain = "stable"'})
    standard = home / "toolchains/stable-x86_64/share/doc/rust/html/std"
    for path in (crate := built("rustdoc") / "tide_pool").rglob("*.html"):
        write(standard, {path.relative_to(crate): path.read_bytes().replace(b"tide_pool", b"std")})
    monkeypatch.setenv("RUSTUP_HOME", str(home))
    monkeypatch.delenv("RUSTUP_TOOLCHAIN", raising=False)
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    assert (
        query("crate:tide-pool", "Gauge").location == Path.cwd().as_uri() + "/target/doc/tide_pool"
    )
    assert query("crate:std", "Gauge").location == standard.as_uri()
    assert host.requests == []


def locked(name, version, source=PUBLIC):
    return f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource = "{source}"\n'


@pytest.mark.parametrize("name", ["tide-pool", "old"])
def test_of_two_locked_versions_the_declared_one_is_wanted(host, name):
    said = {"tide-pool": '"1.2"', "old": '{ package = "tide-pool", version = ">=1, <2" }'}[name]
    own = '[[package]]\nname = "b"\nversion = "0.1.0"\ndependencies = ["tide-pool 2.0.0"]\n'
    lock = locked("tide-pool", "1.4.0") + locked("tide-pool", "2.0.0") + own
    write(Path.cwd(), {"Cargo.lock": lock, "Cargo.toml": f"[dependencies]\n{name} = {said}"})
    assert label(query(f"crate:{name}", "Gauge"))[1] == "1.4.0"


@pytest.mark.parametrize("location", ["crate:tide-pool", "crate:tide-pool@1.4"])
@pytest.mark.parametrize(
    "files",
    [
        {"Cargo.lock": locked("tide-pool", "1.4.0", "sparse+https://team.invalid/index/")},
        {"Cargo.lock": locked("tide-pool", "1.4.0", "git+https://team.invalid/pool#abc")},
        {"Cargo.toml": '[dependencies]\ntide-pool = { version = "1", registry = "team" }'},
        {"Cargo.toml": '[dependencies]\nold = { package = "tide-pool", git = "x" }'},
        {"Cargo.toml": '[dependencies]\ntide-pool = "1"\n[patch.crates-io]\ntide-pool.path = "x"'},
        {
            "Cargo.toml": '[workspace]\nmembers = ["crates/*"]',
            "crates/pool/Cargo.toml": '[package]\nname = "tide-pool"',
        },
    ],
)
def test_a_crate_from_elsewhere_is_not_the_published_one(host, files, location):
    write(Path.cwd(), files)
    assert "the project's crate comes from" in str(failure(query, location, "Gauge"))
    assert host.requests == []


def test_each_of_the_projects_files_is_parsed_once(host, monkeypatch):
    manifest = '[workspace]\nmembers = ["a"]\n[dependencies]\ntide-pool = "1.4"'
    write(Path.cwd(), {"Cargo.toml": manifest, "a/Cargo.toml": '[package]\nname = "a"'})
    parsed, loads = [], tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda text: parsed.append(text) or loads(text))
    assert names(query("crate:tide-pool", "Gauge"))
    assert parsed.count(manifest) == 1
