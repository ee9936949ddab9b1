"""A third party's ecosystem can do all that a built-in one does. The recipe's example is used."""

import json
import os
import re
import sys
import zipfile
from pathlib import Path

import pytest

import docpeek.plugin.packages
from helpers import REPOSITORY, cli, cli_json, write
from packages import install_npm

RECIPE = (REPOSITORY / "docs/adding-an-ecosystem.md").read_text(encoding="utf-8")
READER = """
from pathlib import Path
from docpeek.plugin import Catalogue, Download, Entry, Processor, urls
from docpeek_processors import split_markdown

def download(site, path, reader):
    folder = urls.from_path(Path(site.details["folder"]))
    file = reader.within(folder).get(path)
    return file and Download(f"{site.root}/{path}", file.body)

PROCESSOR = Processor(
    description="notes",
    catalogue=lambda site, reader: Catalogue([Entry("surge", "function", "api/surge.md", "tide")]),
    download=download,
    split=lambda site, file: split_markdown(file.text, file.url, site.root),
)
"""
CLIENT = f"""#!{sys.executable}
import os, shutil, sys
shutil.copy(os.path.join(os.environ["TIDE_INDEX"], sys.argv[2] + ".zip"), "package.zip")
print(sys.argv[2])
"""
ENTRY_POINTS = """
[docpeek.processors]
tide-notes = tide_notes:PROCESSOR
[docpeek.ecosystems]
tide = docpeek_tide:Tide
"""
needs_scripts = pytest.mark.skipif(os.name == "nt", reason="the client is a script")


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    files = {
        "docpeek_tide.py": re.search(r"(?s)```python\n(.*?)```", RECIPE)[1],
        "tide_notes.py": READER,
        "tide-get": CLIENT,
        "tide-1.dist-info/METADATA": "Name: tide\nVersion: 1\n",
        "tide-1.dist-info/entry_points.txt": ENTRY_POINTS,
    }
    folder = write(tmp_path / "plugin", files)
    (folder / "tide-get").chmod(0o755)
    with zipfile.ZipFile(folder / "v2.0.0.zip", "w") as archive:
        archive.writestr("api/surge.md", "# surge\n\nFetched.")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.setenv("TIDE_INDEX", str(folder))
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    return folder


def vendor(name, **entry):
    manifest = {name: {"version": "v1.8.0", "folder": "kit", **entry}}
    page = "# surge\n\nVendored, unlike [ebb](../ebb.md)."
    write(Path.cwd(), {"tide.json": json.dumps(manifest), "vendor/kit/api/surge.md": page})


def surge(location, *options):
    return cli_json("query-content", location, "surge", *options)["documents"][0]


@pytest.mark.parametrize("name", ["sea.example/org/kit", "org.sea:kit"])
def test_a_name_with_slashes_or_colons_has_a_root_links_and_ids(plugin, name):
    vendor(name)
    found = surge(f"tide:{name}")
    assert found["url"].partition("#")[0] == f"tide:{name}@v1.8.0/api/surge.md"
    (extracted,) = cli_json("query-content", "--content-id", found["content_id"])["documents"]
    assert extracted["content"] == f"Vendored, unlike [ebb](tide:{name}@v1.8.0/ebb.md)."


def test_it_answers_for_bare_names_and_for_the_project(plugin):
    vendor("kit")
    for location in ("kit", "@project"):
        assert "Vendored" in surge(location, "--offline")["content"]


@needs_scripts
def test_another_version_is_fetched_once_and_only_from_the_projects_index(plugin):
    vendor("org.sea:kit")
    assert surge("tide:org.sea:kit@v2.0.0")["content"] == "Fetched."
    assert surge("tide:org.sea:kit@v2.0.0", "--offline")["content"] == "Fetched."
    vendor("org.sea:kit", index="elsewhere")
    refused = cli("query-content", "tide:org.sea:kit@v2.0.0", "surge", status=1)
    assert "comes from another index" in refused.stderr


@needs_scripts
def test_its_index_is_exported_and_imported(plugin, tmp_path, monkeypatch):
    location = "tide:sea.example/org:kit@v2.0.0"
    cli("index", location, "--export", tmp_path / "kit.docpeek")
    for variable in ("XDG_CACHE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "elsewhere" / variable))
    cli("index", "--import", tmp_path / "kit.docpeek")
    assert surge(location, "--offline")["content"] == "Fetched."


def test_a_broken_one_is_reported_and_the_others_go_on(plugin, tiny_folder):
    write(plugin, {"docpeek_tide.py": "open('loaded', 'w').close()\nraise OSError('no tide')"})
    write(Path.cwd(), {"package.json": '{"dependencies": {"kit": "1"}}'})
    install_npm("kit", {"index.d.ts": "/** Ours. */\nexport function surge(): void"})
    assert surge("npm:kit")["content"] == "Ours."
    cli("query-content", tiny_folder, "ebb")
    assert not Path("loaded").exists()

    found = cli_json("query-content", "@project", "surge")
    assert found["documents"][0]["content"] == "Ours."
    assert [warning["code"] for warning in found["warnings"]] == ["broken-plugin"]
    assert "OSError: no tide" in cli("query-content", "tide:kit", "surge", status=1).stderr


def test_a_warm_query_loads_only_its_own_ecosystem_and_no_converter():
    install_npm("kit", {"index.d.ts": "export function surge(): void"})
    cli("query-content", "npm:kit", "surge")
    verbose = os.environ | {"PYTHONVERBOSE": "1"}
    printed = cli("query-content", "npm:kit", "surge", env=verbose).stderr
    imported = " ".join(re.findall(r"(?m)^import '([\w.]+)'", printed))
    assert set(re.findall(r"docpeek_processors\.ecosystems\.(\w+)", imported)) == {"npm"}
    assert "selectolax" not in imported


def test_all_that_an_ecosystem_may_use_is_documented():
    packages = docpeek.plugin.packages
    members = [*vars(packages.Ecosystem), *vars(packages.PackageContext)]
    offered = [name for name in (*packages.__all__, *members) if not name.startswith("_")]
    assert [name for name in offered if not re.search(rf"`{name}\b", RECIPE)] == []


def test_one_that_crashes_is_named_and_hides_no_other_package(plugin):
    code = (plugin / "docpeek_tide.py").read_text(encoding="utf-8")
    write(plugin, {"docpeek_tide.py": f"{code}\nTide.declared = lambda self, folder: 1 / 0"})
    write(Path.cwd(), {"package.json": '{"dependencies": {"kit": "1"}}'})
    install_npm("kit", {"index.d.ts": "/** Ours. */\nexport function surge(): void"})
    found = cli_json("query-content", "kit", "surge", "--offline")
    assert found["documents"][0]["content"] == "Ours."
    assert "broken-plugin" in [warning["code"] for warning in found["warnings"]]
    for location in ("@project", "tide:kit"):
        said = cli("query-content", location, "surge", "--offline", status=1).stderr
        assert "The tide ecosystem failed" in said and "Traceback" not in said


def test_a_broken_one_is_not_blamed_for_a_mistyped_location(plugin):
    write(plugin, {"docpeek_tide.py": "raise OSError('no tide')"})
    assert "is no URL" in cli("query-content", "Error:none", "surge", status=2).stderr
