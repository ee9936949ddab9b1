"""Names, versions, installed packages, several sites, and comparing."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import docpeek
from generators import SAMPLE
from helpers import (
    cli,
    cli_json,
    codes,
    configure,
    content_id,
    extract,
    failure,
    inventory,
    label,
    names,
    query,
    write,
)
from packages import install_python
from servers import redirect, reply

PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "tidepool-kit"
version = "1.4"
urls = {{ Repository = "https://github.com/x/y", Documentation = "{documentation}" }}
[tool.hatch.build.targets.wheel]
packages = ["src/tidepool"]
"""


def uv(*arguments):
    subprocess.run(
        [sys.executable, "-m", "uv", "-q", "--offline", "--no-config", *map(str, arguments)],
        check=True,
    )


@pytest.fixture
def hosted(serve, built, tmp_path):
    """Two versions, laid out and redirected as Read the Docs does."""
    for slug, name in [
        ("v1.4", "sphinx-furo"),
        ("stable", "sphinx-next"),
        ("latest", "sphinx-next"),
    ]:
        shutil.copytree(built(name), tmp_path / "host/en" / slug)
    web = serve(tmp_path / "host")
    web.routes["/"] = redirect("/en/latest/")
    return web


@pytest.fixture
def install(tmp_path):
    """Builds the sample library, and installs it into a real environment of the project's."""

    def run(documentation, *, editable=False):
        source = write(
            tmp_path / "library", {"pyproject.toml": PROJECT.format(documentation=documentation)}
        )
        shutil.copytree(SAMPLE / "src", source / "src")
        with (source / "src/tidepool/units.py").open("a") as module:
            module.write("\nraise SystemExit('docpeek imported the package')\n")
        build = (
            f"import hatchling.build as b; b.build_{'editable' if editable else 'wheel'}('dist')"
        )
        subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
        uv("venv", "--python", sys.executable, ".venv")
        uv("pip", "install", "--python", ".venv", *source.glob("dist/*.whl"))
        write(
            Path.cwd(),
            {
                "pyproject.toml": (
                    '[project]\nname = "mine"\nversion = "0"\ndependencies = ["tidepool-kit"]'
                )
            },
        )
        return source

    return run


def test_aliases(tiny, tiny_folder, furo):
    cli("source", "add", "mine", furo)
    cli("source", "add", "mine", shutil.copytree(tiny_folder, "docs"), "--project", status=2)
    cli("source", "add", "mine", "./docs", "--project")
    assert cli_json("source", "list")["sources"] == [
        {"name": "mine", "location": "./docs", "origin": "project"}
    ]
    assert names(query("Mine", "ebb"))[0] == "tiny.ebb"
    cli("source", "remove", "mine", "--project")
    assert query("mine", "connect").location == furo
    assert "login" in cli("source", "add", "x", "https://me:pw@x.example/", status=2).stderr


def test_an_alias_may_keep_its_inventory_elsewhere(tiny, tiny_folder, serve, tmp_path):
    elsewhere = serve(
        write(tmp_path / "elsewhere", {"list": (tiny_folder / "objects.inv").read_bytes()})
    )
    (tiny_folder / "objects.inv").unlink()
    write(tiny_folder, {"index.html": "<h1>A theme without any sign of Sphinx</h1>"})
    cli("source", "add", "mine", tiny.url, "--inventory", f"{elsewhere.url}/list")
    found = query("mine", "tiny.flow").documents[0]
    assert found.content_id == content_id(f"{tiny.url}:tiny.flow")
    cli("cache", "clear")
    assert query(content_id=found.content_id).documents[0].content == "Let the water in."


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("kit", ("latest", None, "2.0", None)),
        ("kit@1.4", ("v1.4", "1.4", "1.4", "exact")),
        ("kit@2", ("latest", "2", "2.0", "exact")),
        ("kit@0.9", ("stable", "0.9", "2.0", "nearest")),
    ],
)
def test_a_version_is_found_by_the_hosts_conventions(hosted, location, expected):
    configure(f'[sources]\nkit = "{hosted.url}"')
    result = query(location, "connect")
    assert label(result) == expected
    assert codes(result) == ["other-version"] * (expected[3] == "nearest")
    assert result.documents[0].content_id == content_id(
        f"{hosted.url}/en/{expected[0]}:tidepool.connect"
    )


def test_a_site_that_states_no_version_is_labelled_unknown(tmp_path):
    configure(f"[sources]\nkit = '{write(tmp_path / 'docs', {'a.md': '# Crabs'})}'")
    assert label(query("kit@1.4", "crabs"))[1:] == ("1.4", None, "unknown")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pdm.lock", '[[package]]\nname = "tidepool-kit"\nversion = "1.4"\n'),
        ("Pipfile.lock", '{"_meta": {}, "default": {"tidepool-kit": {"version": "==1.4"}}}'),
        ("poetry.lock", '[[package]]\nname = "tidepool-kit"\nversion = "1.4"\n'),
        (
            "pylock.toml",
            'lock-version = "1.0"\n[[packages]]\nname = "tidepool-kit"\nversion = "1.4"\n',
        ),
        (
            "requirements.txt",
            "# pinned\n-e .\nother>=1\nTidepool_Kit[x]==1.4 ; python_version > '3' \\\n"
            "  --hash=sha256:00\n",
        ),
        ("requirements-dev.txt", "tidepool.kit == 1.4  # why\r\n".encode("utf-16")),
    ],
)
def test_the_version_comes_from_the_project(hosted, monkeypatch, file, text):
    configure(f'[sources]\ntidepool-kit = "{hosted.url}/en/latest/"')
    monkeypatch.chdir(write(Path.cwd(), {file: text, "src/x.py": ""}) / "src")
    assert label(query("tidepool_kit", "connect")) == ("v1.4", "1.4", "1.4", "exact")


def test_a_real_uv_lock(hosted, install):
    wheels = install(hosted.url) / "dist"
    uv("lock", "--python", sys.executable, "--no-index", "--find-links", wheels)
    shutil.rmtree(".venv")
    configure(f'[sources]\ntidepool-kit = "{hosted.url}"')
    assert "uv.lock" in cli("resolve", "tidepool-kit").stdout
    assert label(query("tidepool-kit", "connect")) == ("v1.4", "1.4", "1.4", "exact")


def test_installed_metadata_names_the_site_and_the_version(hosted, install):
    install(f"{hosted.url}/en/latest/api.html")
    for name in ("tidepool-kit", "tidepool"):
        assert label(query(name, "connect")) == ("v1.4", "1.4", "1.4", "exact")
    steps = [step.partition(":")[0] for step in cli_json("resolve", "tidepool-kit")["steps"]]
    assert steps[:4] == ["Version", "Aliases", "intersphinx-registry", "Installed metadata"]


@pytest.mark.parametrize("editable", [False, True])
def test_an_installed_package_is_read_without_being_imported(install, editable):
    source = install("https://docs.invalid/", editable=editable)
    result = query("installed:tidepool-kit", "Gauge.read")
    found = result.documents[0]
    assert (result.location, result.sites[0].version_match) == (
        "installed:tidepool-kit@1.4",
        "exact",
    )
    assert found.signature == "def read(self, hour: int) -> float …"
    whole = query(content_id=content_id("installed:tidepool-kit@1.4:tidepool.connect")).documents[0]
    assert (
        whole.signature
        == "def connect(station: str, *, timeout: float = 3.0, **options: object) -> Gauge"
    )
    assert '```pycon\n>>> connect("KELP-4").read(0)\n1.5\n```' in whole.content
    assert query(whole.url).documents[0].name == "tidepool.connect"
    assert names(query("installed:tidepool", "convert feet to metres"))[0] == "tidepool.units.höhe"
    assert (
        inventory("installed:tidepool", "tidepool.Gauge.watch", match_mode="exact").checks[0].exists
    )
    assert "version 1.4" in str(failure(query, "installed:tidepool@2.0", "x"))
    if editable:
        write(source, {"src/tidepool/new.py": 'def surge():\n    """Rise fast."""'})
        assert extract("installed:tidepool", "tidepool.new.surge").content == "Rise fast."


def test_a_bare_name_falls_back_to_the_installed_package(install):
    install("https://docs.invalid/")
    result = query("tidepool-kit", "connect")
    assert (result.location, codes(result)) == (
        "installed:tidepool-kit@1.4",
        ["installed-fallback"],
    )


def test_docpeeks_own_environment_is_not_the_projects(monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    assert "no virtual environment" in str(failure(query, "installed:click", "echo"))


def test_the_registry_is_consulted_and_no_host_is_guessed():
    assert "https://docs.python.org/3/" in str(query("python", "os.sep", offline=True).warnings)
    Path("nosuchkit").mkdir()
    error = failure(query, "nosuchkit", "x")
    assert isinstance(error, docpeek.UnresolvedName) and "://" not in str(error)
    for said in (
        "Aliases",
        "intersphinx-registry",
        "Installed metadata",
        "pip",
        "./nosuchkit",
        "docpeek source add nosuchkit",
    ):
        assert said in str(error)


def test_a_configured_package_index(hosted, serve, tmp_path, monkeypatch):
    index = serve(tmp_path)
    info = {
        "project_urls": {"Source": "https://github.com/x/y", "Docs": hosted.url},
        "home_page": None,
    }
    index.routes["/pypi/some-kit/1.4/json"] = reply(200, json.dumps({"info": info}))
    monkeypatch.setenv("PIP_INDEX_URL", index.url.replace("//", "//me:s3cret@") + "/simple/")
    assert label(query("Some_Kit@1.4", "connect")) == ("v1.4", "1.4", "1.4", "exact")
    assert index.requests[0][1]["Authorization"] and not hosted.requests[0][1]["Authorization"]
    assert "s3cret" not in str(failure(query, "other-kit", "x"))


def test_an_index_that_refuses_is_not_said_to_lack_the_package(serve, tmp_path, monkeypatch):
    index = serve(tmp_path)
    index.routes["*"] = reply(403)
    monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple/")
    steps = str(failure(query, "some-kit", "x"))
    assert f"Package index: {index.url}/pypi/some-kit/json" in steps


def test_several_sites_share_one_ranking_and_one_failure_is_a_warning(tiny, furo, serve, tmp_path):
    slow = serve(tmp_path)
    slow.routes["*"] = slow.stall
    query(furo, "ebb", also=[tiny.url])
    configure("deadline-seconds = 1")
    result = query(furo, "ebb", also=[tiny.url, slow.url, f"{tiny.url}/nothing/"])
    assert [(d.name, d.site) for d in result.documents[:2]] == [
        ("tiny.ebb", tiny.url),
        ("tidepool.units.Phase.EBB", furo),
    ]
    assert sorted(codes(result)) == ["not-found", "timeout"]
    assert (
        query(furo, also=[tiny.url], content_id=result.documents[0].content_id).location == tiny.url
    )


def test_indexing_a_project_readies_it_for_a_flight(hosted, install):
    install(hosted.url)
    cli("index", "@project")
    cli("cache", "clear")
    hosted.stop()
    result = query("@project", "leave the rocks")
    assert (names(result)[0], label(result), codes(result)) == (
        "The model",
        ("v1.4", "1.4", "1.4", "exact"),
        [],
    )


def test_a_declared_range_leads_to_its_site_also_on_a_flight(hosted):
    configure(f'[sources]\nkit = "{hosted.url}"')
    write(Path.cwd(), {"requirements.txt": "kit>=1.4,<2"})
    assert label(query("kit", "connect")) == ("v1.4", None, "1.4", None)
    cli("index", "kit")
    cli("cache", "clear")
    assert label(query("kit", "connect", offline=True)) == ("v1.4", None, "1.4", None)


def test_markers_choose_between_pins(hosted):
    configure(f'[sources]\nkit = "{hosted.url}"')
    write(
        Path.cwd(),
        {
            "requirements.txt": (
                '-r requirements.txt\nkit==2.0; python_version < "3"\n'
                'kit==1.4; python_version >= "3"'
            )
        },
    )
    assert label(query("kit", "connect")) == ("v1.4", "1.4", "1.4", "exact")


def test_stubs_reexports_and_version_notes_of_an_installed_package(install):
    files = {
        "fast.pyi": (
            "from typing import overload\n@overload\ndef f(a: int) -> int: ...\n@overload\n"
            "def f(a: str) -> str: ...\n"
        ),
        "again.py": "from tidepool.old import *\n",
        "old.py": (
            'from os import getcwd\n__all__ = ["g", "getcwd"]\ndef g():\n    """Go.\n\n'
            '    .. deprecated:: 1.0\n       Use f.\n    """\n'
        ),
    }
    write(install("https://docs.invalid/", editable=True) / "src/tidepool", files)
    wanted = [
        "tidepool.fast.f",
        "tidepool.again.g",
        "tidepool.old.getcwd",
        "tidepool.Gauge.__len__",
    ]
    assert all(
        check.exists for check in inventory("installed:tidepool", wanted, match_mode="exact").checks
    )
    assert (
        extract("installed:tidepool", "tidepool.old.g").deprecated
        == "Deprecated since version 1.0: Use f."
    )


@pytest.mark.parametrize(
    ("wanted", "folder"), [("1.4.0+cu121", "1.4"), ("1.4", "1.4.0"), ("1.4.7", "14")]
)
def test_the_folders_that_hosts_give_a_version(hosted, tmp_path, wanted, folder):
    (tmp_path / "host/en/v1.4").rename(tmp_path / "host/en" / folder)
    configure(f'[sources]\nkit = "{hosted.url}"')
    assert label(query(f"kit@{wanted}", "connect"))[0] == folder
    assert not any("cu121" in path for path in hosted.paths)


@pytest.mark.parametrize("kind", ["mike", "switcher"])
def test_a_sites_own_list_of_versions_is_used(hosted, tmp_path, kind):
    host = tmp_path / "host"
    (host / "en/v1.4").rename(host / "en/neap")
    if kind == "mike":
        write(host, {"en/versions.json": json.dumps([{"version": "neap", "title": "1.4"}])})
    else:
        write(host, {"s.json": json.dumps([{"version": "1.4", "url": f"{hosted.url}/en/neap/"}])})
        with (host / "en/latest/index.html").open("a") as front:
            front.write("<script>OPTIONS.theme_switcher_json_url = '/s.json';</script>")
    configure(f'[sources]\nkit = "{hosted.url}/en/latest/"')
    assert label(query("kit@1.4", "connect")) == ("neap", "1.4", "1.4", "exact")


def test_a_lock_file_beats_condas_base(hosted, tmp_path, monkeypatch):
    base = tmp_path / "conda"
    install_python("kit", {"kit.py": ""}, "2.0", environment=base)
    monkeypatch.setenv("CONDA_PREFIX", str(base))
    monkeypatch.setenv("CONDA_DEFAULT_ENV", "base")
    configure(f'[sources]\nkit = "{hosted.url}"')
    assert label(query("kit", "connect"))[1] == "2.0"
    write(Path.cwd(), {"uv.lock": '[[package]]\nname = "kit"\nversion = "1.4"\n'})
    assert label(query("kit", "connect"))[1] == "1.4"


@pytest.mark.parametrize(
    "files",
    [{".python-version": "3.9\n"}, {"pyproject.toml": '[project]\nrequires-python = "==3.9.*"'}],
)
def test_a_forked_lock_follows_the_projects_python(hosted, files):
    lock = "".join(
        f'[[package]]\nname = "kit"\nversion = "{version}"\n'
        f"resolution-markers = [\"python_full_version {comparison} '3.10'\"]\n"
        for version, comparison in [("1.4", "<"), ("2.0", ">=")]
    )
    write(Path.cwd(), files | {"uv.lock": lock})
    configure(f'[sources]\nkit = "{hosted.url}"')
    assert label(query("kit", "connect"))[1] == "1.4"


def test_a_packages_own_link_beats_the_registrys_key_for_its_module(tiny):
    link = f"Project-URL: Documentation, {tiny.url}\n"
    install_python("numpy-lookalike", {"numpy/__init__.py": ""}, metadata=link)
    assert query("numpy-lookalike", "tiny.ebb").location == tiny.url


@pytest.mark.parametrize("name", ["asyncio", "pathlib", "os.path"])
def test_a_standard_module_means_python(name):
    result = query(name, "os.sep", offline=True)
    assert "https://docs.python.org/3/" in str(result.warnings)
    assert result.location.startswith("installed:python@")


def test_a_separate_inventory_survives_a_redirect(hosted, serve, tmp_path):
    moved = tmp_path / "host/en/latest/objects.inv"
    elsewhere = serve(write(tmp_path / "elsewhere", {"list": moved.read_bytes()}))
    moved.unlink()
    cli("source", "add", "kit", hosted.url, "--inventory", f"{elsewhere.url}/list")
    found = query("kit@2.0", "tide_open").documents[0]
    cli("cache", "clear")
    elsewhere.forget()
    assert query(content_id=found.content_id).documents[0].name == "tide_open"
    assert elsewhere.paths == ["/list"]
