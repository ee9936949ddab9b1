"""A crate's source, read from where Cargo has left it."""

import hashlib
import io
import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

import docpeek
from docpeek.fetching.policy import Policy
from docpeek.operations.runtime import CallerContext, on_behalf_of
from helpers import (
    codes,
    compare,
    configure,
    exists,
    extract,
    failure,
    label,
    names,
    needs,
    query,
    tool,
    write,
)

POOL = "cargo:rock-pool"
LIB = r"""#![doc = include_str!("../README.md")]
#[macro_use]
mod macros;
mod gauge;
mod more;
#[path = "elsewhere/plot.rs"]
pub mod chart;

pub use gauge::{Gauge, State::*, State};
pub use weed::*;
pub use weed::Kelp as Seaweed;

with_nets! {
    pub mod nets;
    pub use nets::cast;
}

pub mod prelude {
    pub use crate::{Gauge, Read as _};
}

/// Anything that gives readings.
pub trait Read {
    /// Takes the next reading.
    fn next_reading(&mut self) -> f64;
}

/// What every reader can do besides.
pub trait ReadExt: Read {
    /// Throws the next reading away.
    fn skip_one(&mut self) {}
}

impl<R: Read + ?Sized> ReadExt for R {}

/// Measures the depth.
#[deprecated(since = "1.1.0", note = "use `Gauge::height`")]
pub fn sound() {}

#[doc(hidden)]
pub fn plumbing() {}

creature!(Crab, "walks sideways");

#[cfg(test)]
pub mod tests { pub fn check() {} }
"""
MACROS = """
macro_rules! with_nets {
    ($($item:item)*) => { $( #[cfg(feature = "nets")] $item )* }
}

macro_rules! creature {
    ($name:ident, $habit:literal) => {
        #[doc = concat!("A ", stringify!($name), " ", $habit, ".")]
        pub struct $name;

        impl $name {
            /// Hides under a stone.
            pub fn hide(&self) {}
        }
    };
}

/// Makes a gauge in one line.
#[macro_export]
macro_rules! gauge {
    ($depth:expr) => { $crate::Gauge::new($depth) };
}
"""
GAUGE = """
/// Reads the height of the water. See [`State`] and [the chart](crate::chart).
///
/// # Examples
///
/// ```
/// # use rock_pool::Gauge;
/// let gauge = Gauge::new(3);
/// gauge.height("m");
/// ```
#[derive(Clone, Debug)]
pub struct Gauge {
    /// Added to each reading.
    pub offset: f64,
    depth: u8,
}

impl Gauge {
    /// Lowers a gauge into the water.
    pub fn new(depth: u8) -> Self {
        Gauge { offset: 0.0, depth }
    }

    pub(crate) fn calibrate(&self) -> u8 { self.depth }
}

/// What the water is doing.
pub enum State {
    /// It is falling.
    Ebb,
    Flood { speed: u8 },
}
"""
MORE = """
use crate::gauge::Gauge;

impl Gauge {
    /// Returns the level above chart datum.
    pub async fn height(&self, unit: &str) -> f64 { self.calibrate().into() }
}

impl crate::Read for Gauge {
    fn next_reading(&mut self) -> f64 { 0.0 }
}
"""
FILES = {
    "src/lib.rs": LIB,
    "src/macros.rs": MACROS,
    "src/gauge.rs": GAUGE,
    "src/more.rs": MORE,
    "src/elsewhere/plot.rs": "//! Charts.\n\n/// Plots a day of readings.\npub fn draw() {}",
    "src/nets.rs": "/// Throws a net over the side.\npub fn cast() {}",
    "README.md": "Life between the tides.",
}
LATER = FILES | {
    "src/lib.rs": LIB.replace("fn sound", "fn plumb"),
    "src/more.rs": MORE.replace("unit: &str", "unit: &str, at: u8"),
}
WEED = {"src/lib.rs": "pub struct Kelp;\nimpl Kelp {\n/// Dries it.\npub fn dry(&self) {} }"}
RAN = 'fn main() { std::fs::write(std::env::var("RAN").unwrap(), "").unwrap() }'
pytestmark = needs("cargo")


def manifest(name, version, more=""):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n{more}'


def publish(folder, name, version, files, dependencies=()):
    more = "[features]\nnets = []\n[dependencies]\n" + "".join(f'{e} = "1"\n' for e in dependencies)
    files = files | {"Cargo.toml": manifest(name, version, more), "build.rs": RAN}
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    said = {"req": "^1", "features": [], "optional": False, "default_features": True}
    line = {"name": name, "vers": version, "features": {"nets": []}, "yanked": False}
    line["deps"] = [said | {"name": each, "kind": "normal"} for each in dependencies]
    line["cksum"] = hashlib.sha256(buffer.getvalue()).hexdigest()
    index = folder / name[:2] / name[2:4] / name
    earlier = index.read_text() if index.exists() else ""
    write(index.parent, {name: f"{earlier}{json.dumps(line)}\n"})
    write(folder, {f"files/{name}/{version}/download": buffer.getvalue()})


@pytest.fixture
def registry(serve, tmp_path, monkeypatch):
    """A mirror of the public registry on loopback. No host has built documentation."""
    folder = tmp_path / "registry"
    publish(folder, "weed", "1.0.0", WEED)
    publish(folder, "rock-pool", "1.2.0", FILES, ["weed"])
    publish(folder, "rock-pool", "1.3.0", LATER, ["weed"])
    web = serve(folder)
    write(folder, {"config.json": json.dumps({"dl": f"{web.url}/files"})})
    mirror = f'source.crates-io.replace-with = "m"\nsource.m.registry = "sparse+{web.url}/"'
    write(Path(os.environ["CARGO_HOME"]), {"config.toml": mirror})
    monkeypatch.delenv("CARGO_NET_OFFLINE")
    monkeypatch.setenv("RAN", str(tmp_path / "ran"))
    configure(f'crate-docs = "{web.url}/docs"')
    return web


def depend(said):
    text = manifest("app", "0.1.0", f"[dependencies]\n{said}")
    write(Path.cwd(), {"Cargo.toml": text, "src/lib.rs": ""})
    tool("cargo", "metadata", "--format-version", "1")


@pytest.fixture
def project(registry):
    depend('rock-pool = { version = "=1.2.0", features = ["nets"] }')
    registry.forget()
    return Path.cwd()


def test_a_name_has_its_signature_its_text_and_its_place(project, registry):
    assert label(query(POOL, "Gauge::height")) == (
        "cargo:rock-pool@1.2.0",
        "1.2.0",
        "1.2.0",
        "exact",
    )
    found = extract(POOL, "rock_pool::Gauge::height")
    assert found.signature == "pub async fn height(&self, unit: &str) -> f64"
    assert (found.content, found.defined_at) == (
        "Returns the level above chart datum.",
        "src/more.rs:6",
    )
    assert "self.calibrate().into()" in extract(POOL, found.name, part="source").content
    assert 'gauge.height("m");' in extract(POOL, found.name, part="examples").content
    assert (
        extract(POOL, "rock_pool::sound").deprecated
        == "Deprecated: Since version 1.1.0. use `Gauge::height`"
    )
    text = extract(POOL, "rock_pool::Gauge").content
    assert "See `State` and the chart.\n\n**Examples**\n\n```rust\nlet gauge" in text
    assert "Implements `Clone`, `Debug`, `Read`, `ReadExt`." in text
    assert extract(POOL, "rock_pool").content.startswith("Life between the tides.")
    assert (
        extract(POOL, "rock_pool::Gauge::next_reading").doc_from == "rock_pool::Read::next_reading"
    )
    assert registry.requests == []


def test_what_macros_make_is_found_where_it_is_written(project):
    cast, crab, hide = (extract(POOL, f"rock_pool::{e}") for e in ("cast", "Crab", "Crab::hide"))
    assert cast.content == "Throws a net over the side.\n\nNeeds the feature `nets`."
    assert crab.content.startswith("A Crab walks sideways.")
    assert (hide.content, hide.defined_at) == ("Hides under a stone.", "src/macros.rs:13")


@pytest.mark.parametrize(
    ("term", "name"),
    [
        ("gauge!", "gauge!"),
        ("Gauge.new", "Gauge::new"),
        ("chart::draw", "chart::draw"),
        ("plot the readings of a day", "chart::draw"),
        ("Gauge::skip_one", "Gauge::skip_one"),
        ("Seaweed::dry", "Seaweed::dry"),
        ("rock_pool::Kelp", "Kelp"),
        ("rock_pool::Ebb", "Ebb"),
        ("lower a gauge into the water", "Gauge::new"),
    ],
)
def test_names_are_found_by_their_public_paths(project, term, name):
    assert names(query(POOL, term))[0] == f"rock_pool::{name}"


def test_a_path_exists_if_and_only_if_it_compiles(project):
    paths = """
        Gauge prelude::Gauge gauge::Gauge Gauge::new Gauge::calibrate Gauge::depth nets::cast cast
        chart::draw plot::draw elsewhere Kelp::dry Crab::hide Crab::run State::Ebb State::Slack
        plumbing tests::check more
        """.split()
    uses = (
        f"let _ = rock_pool::{p};" if p[0].isupper() and "::" in p else f"use rock_pool::{p} as _;"
        for p in paths
    )
    write(project, {"src/lib.rs": "".join(f"const _: () = {{ {each} }};\n" for each in uses)})
    errors = tool("sh", "-c", "cargo check --message-format short 2>&1 || true")
    compiles = [
        not any(f"src/lib.rs:{n}:" in e and "error" in e for e in errors.split("\n"))
        for n in range(1, len(paths) + 1)
    ]
    assert 5 < sum(compiles) < len(paths) - 5
    found = exists(POOL, *(f"rock_pool::{path}" for path in paths))
    assert dict(zip(paths, found, strict=True)) == dict(zip(paths, compiles, strict=True))


def test_a_bare_name_and_a_question_use_the_source(project):
    result = query("rock-pool", "Gauge::new")
    assert (names(result)[0], codes(result)) == ("rock_pool::Gauge::new", ["installed-fallback"])
    assert names(query(term="throw a net over the side"))[0] == "rock_pool::cast"
    assert names(query(term="rock_pool::chart::draw"))[0] == "rock_pool::chart::draw"


def test_another_version_is_fetched_and_compared_and_nothing_is_built(project, tmp_path):
    result = compare(POOL, f"{POOL}@1.3.0")
    assert [[each.name for each in part] for part in (result.added, result.removed)] == [
        ["rock_pool::plumb"],
        ["rock_pool::sound"],
    ]
    assert [each.new.name for each in result.changed] == ["rock_pool::Gauge::height"]
    assert not (tmp_path / "ran").exists()
    assert isinstance(failure(query, f"{POOL}@1.9.0", "Gauge"), docpeek.UnresolvedName)
    assert isinstance(failure(query, "cargo:no-such-crate", "Gauge"), docpeek.UnresolvedName)


def test_without_a_project_the_latest_is_fetched(registry, monkeypatch):
    assert label(query(POOL, "Seaweed::dry"))[2] == "1.3.0"
    monkeypatch.setenv("PATH", "")
    assert "Install Rust" in str(failure(query, f"{POOL}@1.2.0", "Gauge"))


def test_an_archive_is_enough_and_a_damaged_one_is_reported(project):
    home = Path(os.environ["CARGO_HOME"])
    shutil.rmtree(home / "registry/src")
    assert exists(POOL, "rock_pool::Gauge", offline=True) == [True]
    next(home.glob("registry/cache/*/rock-pool*")).write_bytes(b"\x1f\x8b half")
    assert failure(query, POOL, "Gauge", offline=True).code == "damaged-data"


def test_a_namesake_from_another_registry_is_not_taken(project):
    for folder in Path(os.environ["CARGO_HOME"]).glob("registry/*/*"):
        folder.rename(folder.with_name("team.invalid-0123456789abcdef"))
        for archive in folder.parent.glob("*/*.crate"):
            archive.write_bytes(b"another crate")
    assert failure(query, POOL, "Gauge", offline=True).code == "offline"


def test_a_vendor_folder_is_enough(project, monkeypatch, tmp_path):
    write(project, {".cargo/config.toml": tool("cargo", "vendor", "--respect-source-config")})
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "empty"))
    assert exists(POOL, "rock_pool::Seaweed::dry", offline=True) == [True]


@needs("git")
def test_a_crate_from_a_folder_or_a_repository_is_that_copy(registry, tmp_path):
    fork = {"Cargo.toml": manifest("rock-pool", "1.2.0"), "src/lib.rs": "pub fn forked() {}"}
    write(tmp_path / "fork", {f"crates/pool/{name}": text for name, text in fork.items()})
    git = ["git", "-C", tmp_path / "fork", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Fork"]):
        tool(*git, *command)
    for said in (f'git = "{(tmp_path / "fork").as_uri()}"', 'path = "../fork/crates/pool"'):
        depend(f'pool = {{ package = "rock-pool", {said} }}')
        registry.forget()
        assert exists("cargo:pool", "rock_pool::forked", "rock_pool::Gauge") == [True, False]
    shutil.rmtree(tmp_path / "fork")
    assert "from no index" in str(failure(query, POOL, "Gauge"))
    assert registry.requests == []


def crate(folder, code, **more):
    return write(
        folder / "kit", {"Cargo.toml": manifest("kit", "0.1.0"), "src/lib.rs": code} | more
    )


@pytest.mark.parametrize("margin", ["\t", "  ", " " * 8])
def test_a_macro_gives_its_methods_however_its_call_is_indented(tmp_path, margin):
    macro = "macro_rules! rows { ($t:ty) => { impl $t { pub fn row(&self) {} } } }"
    code = f"pub struct Boat;\n{macro}\nmod a {{\n{margin}rows!(crate::Boat);\n}}"
    assert exists(crate(tmp_path, code), "kit::Boat::row", "kit::Boat::sail") == [True, False]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("other::generate!(Thing);", "kit::Thing"),
        ('include!(concat!(env!("OUT_DIR"), "/made.rs"));', "kit::Thing"),
        ("pub use absent::*;", "kit::Thing"),
        ("#[derive(Builder)] pub struct Thing;", "kit::ThingBuilder"),
        ("pub struct Thing; impl Iterator for Thing { fn next(&mut self) {} }", "kit::Thing::map"),
        ("pub struct Thing; impl Deref for Thing { type Target = str; }", "kit::Thing::len"),
        ("#[derive(Clone)] pub struct Thing;", "kit::Thing::clone"),
        ("macro_rules! again { () => { again!(); again!(); } } again!();", "kit::Thing"),
        ("pub fn open( { pub struct Thing;", "kit::Other"),
    ],
)
def test_what_cannot_be_seen_is_not_denied(tmp_path, code, name):
    assert exists(crate(tmp_path, f"pub fn known() {{}}\n{code}"), "kit::known", name) == [
        True,
        None,
    ]


def test_a_comment_includes_nothing_from_outside_the_crate(tmp_path):
    write(tmp_path, {"secret.md": "treasure", "kit/.env": "treasure"})
    code = (
        '#[doc = include_str!("../../secret.md")]\n#[doc = include_str!("../.env")]\npub fn a() {}'
    )
    assert "treasure" not in extract(crate(tmp_path, code), "kit::a").content


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    plain = crate(tmp_path / "plain", GAUGE)
    saved = crate(tmp_path / "saved", "\ufeff" + GAUGE.replace("\n", "\r\n"))
    assert extract(saved, "kit::Gauge").content == extract(plain, "kit::Gauge").content


def test_a_teams_server_fetches_without_the_users_logins(project, registry):
    config = Path(os.environ["CARGO_HOME"], "config.toml")
    config.write_text(config.read_text().replace("//", "//reader:s3cret@"))
    with on_behalf_of(CallerContext(policy=Policy(installed=False, logins=False))):
        assert label(query(POOL, "Gauge"))[2] == "1.3.0"
    assert registry.requests and not any("Authorization" in each for _, each in registry.requests)


def test_an_impl_counts_however_it_names_its_type_unless_its_trait_is_private(tmp_path):
    code = """
pub struct Net(pub u8);
type Mesh = Net;
impl Mesh { pub fn mend(&self) {} }
const _: () = { impl Net { pub fn haul(&self) {} } };
trait Sealed { fn seal(&self); }
impl Sealed for Net { fn seal(&self) {} }
#[macro_export] macro_rules! cast { () => {} }
#[deprecated] pub mod old { pub fn trawl() {} }
"""
    folder = crate(tmp_path, code)
    assert exists(folder, "kit::Net::mend", "kit::Net::haul", "kit::cast") == [True] * 3
    assert exists(folder, "kit::Net::seal", "kit::Net.0") == [False, None]
    assert extract(folder, "kit::old::trawl").deprecated
