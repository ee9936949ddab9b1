"""Go packages, read from the module cache, from vendor folders and from the standard library."""

import json
import os
import re
from pathlib import Path

import pytest

import docpeek
from docpeek.fetching.policy import Policy
from docpeek.operations.runtime import CallerContext, on_behalf_of
from helpers import (
    check,
    cli,
    codes,
    compare,
    exists,
    extract,
    failure,
    label,
    names,
    needs,
    query,
    tool,
    write,
    zipped,
)
from packages import install_python
from servers import reply

PATH = "example.org/Harbour/tide"
TIDE = f"go:{PATH}"
GAUGE = """// Package tide measures the sea.
package tide

import (
	"io"

	"example.org/moon"
)

func init() { panic("docpeek ran a package") }

// A Gauge reads the height of the water.
//
// # Care
//
// Rinse it after use, as [Gauge.Rinse] does:
//
//	g.Rinse()
type Gauge struct {
	*station
	moon.Phase
	io.Reader
	// Offset is added to each reading.
	Offset float64 `json:"offset"`
	secret int
}

type station struct{}

// Locate says where the station is moored.
func (s *station) Locate() (lat, lon float64) { return }

// NewGauge lowers a gauge into the water.
func NewGauge(depth int, tags ...string) *Gauge { return nil }

// Sound measures the depth.
//
// Deprecated: Use [Gauge.Height].
func Sound() int { return 0 }

// A State is what the water is doing.
type State int

// The states of the water.
const (
	Ebb State = iota // it is falling
	Flood
)

// Largest returns the greatest of some values.
func Largest[T int | float64](values ...T) T { return values[0] }
"""
METHODS = """package tide

// Height returns the level above chart datum.
//
//go:noinline
func (g *Gauge) Height(unit string) (float64, error) {
	return 0, nil
}

// Rinse washes the salt off.
func (g Gauge) Rinse() {}
"""
FILES = {
    "go.mod": f"module {PATH}\n\ngo 1.19\n\nrequire example.org/moon v0.1.0\n",
    "gauge.go": GAUGE,
    "methods.go": METHODS,
    "port_plan9.go": "package tide\n\n// Port is the serial line.\nfunc Port() int { return 9 }\n",
    "make.go": "//go:build ignore\n\npackage main\n\nfunc Generate() {}\n",
    "gauge_test.go": 'package tide\n\nfunc ExampleGauge_Height() {\n\tg.Height("m")\n}\n',
    "chart/chart.go": "package chart\n\n// Draw plots a day of readings.\nfunc Draw() {}\n",
    "internal/wire/wire.go": "package wire\n\nfunc Pack() {}\n",
    "README.md": "# Tide\n\n## Barnacles\n\nScrape them off in spring.",
}
MOON = {
    "go.mod": "module example.org/moon\n",
    "moon.go": "package moon\n\ntype Phase struct{}\n\n// Full tells a full moon.\n"
    "func (Phase) Full() bool { return true }\n",
}
LATER = FILES | {
    "gauge.go": GAUGE.replace("func Sound()", "func Plumb()"),
    "methods.go": METHODS.replace("unit string", "unit string, at int"),
}
MAIN = f'package main\n\nimport sea "{PATH}"\n\nvar _ = sea.Ebb\n\nfunc main() {{}}\n'
pytestmark = needs("go")


@pytest.fixture
def proxy(serve, tmp_path, monkeypatch):
    """A module proxy on loopback, with two versions of one module."""
    releases = [
        (PATH, "v1.2.0", FILES),
        (PATH, "v1.3.0", LATER),
        ("example.org/moon", "v0.1.0", MOON),
    ]
    for path, version, files in releases:
        folder = tmp_path / "proxy" / path.replace("H", "!h") / "@v"
        listed = "".join(f"{v}\n" for p, v, _ in releases if p == path)
        archive = zipped({f"{path}@{version}/{name}": text for name, text in files.items()})
        write(folder, {"list": listed, f"{version}.info": json.dumps({"Version": version})})
        write(folder, {f"{version}.mod": files["go.mod"], f"{version}.zip": archive})
    web = serve(tmp_path / "proxy")
    for name, value in {"GOPROXY": web.url, "GOSUMDB": "off", "GOFLAGS": "-modcacherw"}.items():
        monkeypatch.setenv(name, value)
    return web


@pytest.fixture
def project(proxy):
    """A module whose dependencies go has downloaded."""
    manifest = f"module example.org/app\n\ngo 1.19\n\nrequire {PATH} v1.2.0\n"
    write(Path.cwd(), {"go.mod": manifest, "main.go": MAIN})
    tool("go", "mod", "tidy")
    proxy.forget()
    return Path.cwd()


def test_a_name_has_its_signature_its_text_and_its_place(project, proxy):
    for location in (TIDE, "tide", "go:tide", PATH):
        assert label(query(location, "Gauge.Height")) == ("tide@v1.2.0", *["v1.2.0"] * 2, "exact")
    found = extract(TIDE, "tide.Gauge.Height")
    assert found.signature == "func (g *Gauge) Height(unit string) (float64, error)"
    assert (found.content, found.defined_at) == (
        "Height returns the level above chart datum.",
        "methods.go:6",
    )
    assert "\treturn 0, nil\n}" in extract(TIDE, found.name, part="source").content
    assert 'g.Height("m")' in extract(TIDE, found.name, part="examples").content
    assert extract(TIDE, "tide.Sound").deprecated == "Deprecated: Use `Gauge.Height`."
    assert (
        "**Care**\n\nRinse it after use, as `Gauge.Rinse` does:\n\n```"
        in extract(TIDE, "tide.Gauge").content
    )
    assert extract(TIDE, "tide.Ebb").content.startswith("it is falling\n\nThe states of the")
    assert "Only in builds for `plan9`" in extract(TIDE, "tide.Port").content
    assert proxy.requests == []


@pytest.mark.parametrize(
    ("term", "name"),
    [
        ("g.Height", "tide.Gauge.Height"),
        (f"{PATH}/chart.Draw", "tide/chart.Draw"),
        ("chart.Draw", "tide/chart.Draw"),
        ("plot the readings of a day", "tide/chart.Draw"),
        ("Gauge.Locate", "tide.Gauge.Locate"),
        ("Gauge.Full", "tide.Gauge.Full"),
        ("Gauge.Read", "tide.Gauge.Read"),
    ],
)
def test_names_are_found_as_code_writes_them(project, term, name):
    assert names(query(TIDE, term))[0] == name


def test_all_that_go_doc_lists_exists_and_nothing_else(project):
    listed = re.findall(
        r"(?m)^(?:func|type) (?:\(\w+ \*?(\w+)\) )?(\w+)", tool("go", "doc", "-all", PATH)
    )
    real = [".".join(filter(None, ["tide", *each])) for each in listed]
    assert len(real) > 5 and all(exists(TIDE, *real, "tide.Gauge.Offset", "tide.Flood"))
    unreal = ("tide.Generate", "tide.Gauge.Depth", "tide.State.String", "tide/internal/wire.Pack")
    assert exists(TIDE, *unreal) == [False] * 4


def test_a_question_without_a_location_goes_to_the_modules(project):
    assert names(query(term="wash the salt off a gauge"))[0] == "tide.Gauge.Rinse"
    assert names(query(term="sea.NewGauge"))[0] == "tide.NewGauge"
    assert "Scrape them off" in query(term="barnacles").documents[0].content
    assert names(query(term="strings.Cut"))[0] == "strings.Cut"


def test_the_standard_library_is_that_of_the_installed_go(project):
    version = tool("go", "env", "GOVERSION").strip().removeprefix("go")
    for location in ("go:net/http", "net/http"):
        result = query(location, "http.Server.Shutdown")
        assert (names(result)[0], result.sites[0].version) == ("http.Server.Shutdown", version)
    assert exists("go:std", "strings.Cut", "syscall.SysProcAttr.HideWindow") == [True, True]
    assert "neither a package of Go" in str(failure(query, "go:net/nothing", "x"))


def test_another_version_is_fetched_and_compared(project, proxy):
    before = sorted(Path(os.environ["GOMODCACHE"]).rglob("*"))
    result = compare(TIDE, f"{TIDE}@v1.3.0")
    assert [[each.name for each in part] for part in (result.added, result.removed)] == [
        ["tide.Plumb"],
        ["tide.Sound"],
    ]
    assert [each.new.name for each in result.changed] == ["tide.Gauge.Height"]
    assert label(query(f"{TIDE}/chart@latest", "Draw"))[2] == "v1.3.0"
    assert label(query(f"{TIDE}@1.3.0", "Plumb", offline=True))[2] == "v1.3.0"
    assert sorted(Path(os.environ["GOMODCACHE"]).rglob("*")) == before
    assert isinstance(failure(query, f"{TIDE}@v1.9.0", "Gauge"), docpeek.UnresolvedName)
    proxy.routes["*"] = reply(403)
    assert failure(query, "go:example.org/moon@v0.2.0", "Phase").code == "refused"


def test_a_vendor_folder_is_enough(project, monkeypatch, tmp_path):
    tool("go", "mod", "vendor")
    monkeypatch.setenv("GOMODCACHE", str(tmp_path / "empty"))
    assert names(query("tide", "Gauge.Full", offline=True))[0] == "tide.Gauge.Full"
    assert exists(TIDE, "tide/chart.Draw", offline=True) == [None]  # it was not copied


@pytest.mark.parametrize(
    "files",
    [
        {"go.mod": f"module app\nrequire {PATH} v1.2.0\nreplace {PATH} => ./fork\n"},
        {
            "go.mod": f'\ufeffmodule app\r\nrequire (\r\n\t"{PATH}" v1.2.0\r\n)\r\n',
            "go.work": "use (\n.\n./fork\n)",
        },
    ],
)
def test_a_replaced_module_is_the_replacement(project, files):
    write(project, files)
    write(project / "fork", {"go.mod": f"module {PATH}\n", "a.go": "package tide\nfunc Fork() {}"})
    assert exists("tide", "tide.Fork", "tide.Gauge") == [True, False]


def test_an_empty_block_requires_nothing(project):
    before = names(query(term="Gauge"))
    Path("go.mod").write_text(Path("go.mod").read_text() + "\nrequire ()\n")
    assert before and names(query(term="Gauge")) == before


def test_a_missing_replacement_is_not_the_published_module(project, proxy):
    write(project, {"go.mod": f"module app\nrequire {PATH} v1.2.0\nreplace {PATH} => ../gone\n"})
    assert "from no index" in str(failure(query, "tide", "Gauge"))
    assert proxy.requests == []


def test_a_file_that_does_not_parse_denies_nothing(tmp_path):
    broken = {
        "more.go": "package tide\nfunc Open( {\nfunc Hidden() {}\n",
        "go.mod": "module tide.org/tide",
    }
    folder = write(tmp_path / "tide", {"methods.go": METHODS, "gauge.go": GAUGE} | broken)
    assert exists(folder, "tide.NewGauge", "tide.Invented") == [True, None]
    assert "unread-files" in codes(query(folder, "lower a gauge"))


def test_without_go_the_cache_is_read_and_a_fetch_says_what_is_missing(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert exists(TIDE, "tide.Gauge") == [True]
    assert "Install Go" in str(failure(query, f"{TIDE}@v1.3.0", "Gauge"))


def test_a_name_that_python_has_too_is_reported(project):
    write(project, {"requirements.txt": "tide"})
    install_python("tide", {"tide/__init__.py": "def ebb(): ..."})
    assert "ambiguous-name" in codes(query("tide", "ebb", offline=True))


def test_check_says_that_it_leaves_go_out(project):
    write(project, {"requirements.txt": "tide"})
    install_python("tide", {"tide/__init__.py": "def ebb(): ..."})
    result = check(str(write(project, {"app.py": "import tide"})))
    assert ".go" in next(each.message for each in result.warnings if each.code == "unchecked-code")


def test_a_teams_server_fetches_apart_from_this_machines_modules(project, proxy):
    with on_behalf_of(CallerContext(policy=Policy(installed=False, logins=False))):
        assert label(query(TIDE, "Gauge"))[2] == "v1.3.0"
        assert "no standard library" in str(failure(query, "go:fmt", "Println"))


def test_a_stored_index_answers_alike(project):
    cli("index", TIDE)
    assert names(query(TIDE, "wash the salt off a gauge"))[0] == "tide.Gauge.Rinse"
