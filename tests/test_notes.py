"""The release notes that a comparison and a check bring."""

import json
from pathlib import Path

import pytest

from helpers import check, cli, codes, compare, packed_inventory, page, query, write
from packages import install_python, npm_files

OLD = "def trim(length): ...\ndef soak(): ...\nclass Pool:\n    def fill(self, depth=1): ...\n"
NEW = "def trim(length): ...\ndef rinse(): ...\nclass Pool:\n    def fill(self, level=1): ...\n"
LOG = """# Changelog

## Unreleased

- Nothing of this is out yet.

## 4.0.0

- Removed `soak` from the examples.

## [3.0.0] - 2026-03-01

### Added

- Tides, by [the moon](https://example.org/pull/7).

### Drop Python 3.8

- `trim` counts in metres.

## 2.0.0

- Renamed `Tank.fill`'s `depth` to `height`.
- The pump is quieter.
- Removed `soak`. Use `rinse`.
- The argument `depth` of `Pool.fill` is replaced by `level`:

  ```python
  pool.fill(level=2)
  ```

## 2.0.0rc1

- A trial.

## v1.0.0

- The first harvest. Deprecated `soak` in the examples.
"""


def folders(tmp_path, log, name="CHANGELOG.md", versions=("1.0.0", "3.0.0")):
    """Two versions of an npm package, of which the newer has a changelog."""
    for version, names, more in zip(versions, ("soak", "rinse"), ({}, {name: log}), strict=True):
        types = {"index.d.ts": f"export declare function {names}(): void;\n"}
        yield write(
            tmp_path / version / "node_modules/kelp", npm_files("kelp", types | more, version)
        )


def text_of(notes):
    return "\n".join(note.content for note in notes)


def test_a_comparison_has_the_entries_between_its_versions(tmp_path):
    old, new = folders(tmp_path, LOG)
    result = compare(old, new)
    assert [note.title for note in result.notes] == [
        "2.0.0",
        "[3.0.0] - 2026-03-01 › Drop Python 3.8",
        "[3.0.0] - 2026-03-01 › Added",
        "2.0.0rc1",
    ]
    assert result.notes[0].content.startswith("- Removed `soak`. Use `rinse`.")
    assert result.notes[2].content == "- Tides, by the moon." and codes(result) == []
    assert "pump" in query(content_id=result.notes[0].content_id).documents[0].content
    assert compare(new, old).notes[0].title == "2.0.0"
    assert text_of(compare(old, new, "soak").notes) == "- Removed `soak`. Use `rinse`."
    shown = cli("compare", old, new, "--results-max", 1).stdout
    assert "Release notes (the first 1 of 4)" in shown and "Use `rinse`" in shown


SHAPES = {
    "CHANGES.rst": "Version {}\n-------------\n\nReleased 2026-01-01\n\n-   {}\n",
    "History.md": "{} / 2026-01-01\n===================\n\n  * {}\n",
    "CHANGELOG.md": "# [{}](https://example.org/compare) (2026-01-01)\n\n### Features\n\n* {}\n",
    "HISTORY.md": "## 2026-01-01, Version {} (Current)\n\n{}\n",
    "docs/release-notes.md": "## kelp@{}\n\n- {}\n",
    "CHANGELOG.rst": ".. changelog::\n    :version: {}\n\n    .. change::\n\n        {}\n",
    "Changelog.md": "### [{}](https://example.org) (2026-01-01)\n\n### Bug Fixes\n\n- {}\n",
    "NEWS.md": "## The kit {} (01.12.2026)\n\n### 3.8 support dropped\n\n1.5 times faster\n\n{}\n",
    "RELEASES.md": "## 2026.05.01 - {}\n\n- {}\n",
    "changelog.md": "**v{}**\n\n- {}\n",
    "NEWS": "Version {} (2026-01-01)\n  - {}\n  - And\n    more.\n",
    "CHANGES.txt": "{}:\n\n* {}\n" + "* Another.\n" * 30,
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_the_usual_shapes_of_a_changelog_are_read(tmp_path, name, saved):
    entries = {"10.0.0": "Later.", "3.0.0": "Metres.", "1.0.1": "Mended.", "1.0.0": "Harvest."}
    log = "\n".join(SHAPES[name].format(*each) for each in entries.items())
    text = text_of(compare(*folders(tmp_path, saved(log), name)).notes)
    assert [entry for entry in entries.values() if entry in text] == ["Metres.", "Mended."]


def test_folders_without_a_version_go_by_their_changelogs(tmp_path):
    logs = {"old": LOG[LOG.index("## 2.0.0\n") :], "new": LOG[LOG.index("## [3") :]}
    old, new = (
        write(tmp_path / side / "kelp", {"__init__.py": OLD, "CHANGELOG.md": log})
        for side, log in logs.items()
    )
    assert text_of(compare(old, new).notes) == "- `trim` counts in metres.\n- Tides, by the moon."


@pytest.fixture
def upgrade(index):
    """A project with kelp 1.0, and a function that publishes 3.0."""
    install_python("kelp", {"kelp/__init__.py": OLD})
    write(Path(), {"app.py": "import kelp\nkelp.soak()\nkelp.Pool().fill(depth=2)\nkelp.soak()\n"})

    def publish(files=None, *links):
        metadata = "".join(f"Project-URL: {link}\n" for link in links)
        index.add_wheel("kelp", {"kelp/__init__.py": NEW} | (files or {}), "3.0", metadata)

    return publish


def test_what_the_project_uses_comes_first(upgrade):
    upgrade({"kelp/CHANGELOG.md": LOG})
    write(Path(), {"app.py": "import kelp\nkelp.trim(1)\n"})
    notes = compare("installed:kelp", "pypi:kelp@3.0", used_in=".").notes
    assert notes[0].content == "- `trim` counts in metres." and "rinse" in text_of(notes)


def test_a_finding_carries_the_entry_that_names_it(upgrade):
    upgrade({"kelp/CHANGELOG.md": LOG})
    soak, depth, again = check(against="pypi:kelp@3.0").findings
    assert text_of(soak.notes) == "- Removed `soak`. Use `rinse`." and again.notes == soak.notes
    assert text_of(depth.notes).startswith("- The argument `depth` of `Pool.fill`")
    assert "pool.fill(level=2)" in text_of(depth.notes)
    shown = cli("check", "--against", "pypi:kelp@3.0", status=3).stdout
    assert shown.count("note, from 2.0.0:\n      - Removed `soak`. Use `rinse`.") == 1
    as_json = cli("check", "--against", "pypi:kelp@3.0", "--format", "json", status=3).stdout
    assert json.loads(as_json)["findings"][0]["notes"][0]["content_id"] == soak.notes[0].content_id


def test_an_installed_packages_own_notes_explain_a_break_but_not_a_slip():
    install_python("kelp", {"kelp/__init__.py": NEW, "kelp/CHANGELOG.md": LOG}, "3.0")
    code = "import kelp\nkelp.soak()\nkelp.Pool().pump()\nkelp.trim(1, height=2)\n"
    found = [text_of(each.notes) for each in check(code=code).findings]
    assert found == ["- Removed `soak`. Use `rinse`.", "", ""]


@pytest.mark.parametrize("advice, guess", [("Use `rinse`.", ""), ("", " Did you mean `soap`?")])
def test_a_like_name_is_not_offered_beside_a_note_that_names_the_right_one(advice, guess):
    log = f"## 3.0\n\n- Removed `soak`. {advice}\n"
    files = {"kelp/__init__.py": f"{NEW}def soap(): ...\n", "kelp/CHANGELOG.md": log}
    install_python("kelp", files, "3.0")
    (found,) = check(code="import kelp\nkelp.soak()").findings
    assert found.notes and found.message == f"`kelp.soak` does not exist.{guess}"


GUIDE = """# Migrating from v1 to v2

## Pumps

They are quieter.

## `soak` is gone

Rinse it:

```python
kelp.rinse()
```
"""


def test_notes_come_from_the_repository_where_the_package_has_none(upgrade, forge):
    repository = forge.create("kelp")
    files = {
        "pyproject.toml": '[project]\nname = "kelp"\nversion = "3.0"\n',
        "CHANGELOG.md": LOG,
        "docs/changes.rst": ".. include:: ../CHANGELOG.md\n   :parser: myst_parser.sphinx_\n",
        "docs/migrating.md": GUIDE,
        "docs/migrations.md": "# Database migrations\n\nRemove `soak` first.\n",
        "examples/shop/CHANGELOG.md": "## 2.5.0\n\n- Removed `soak` from the shop.\n",
    }
    repository.commit(files, "v3.0")
    upgrade({}, f"Source, {repository.url}")
    entry, section = check(against="pypi:kelp@3.0").findings[0].notes
    assert entry.content == "- Removed `soak`. Use `rinse`."
    assert section.title.endswith("soak is gone") and "kelp.rinse()" in section.content
    assert "rinse" in query(section.url, offline=True).documents[0].content
    text = text_of(compare("installed:kelp", "pypi:kelp@3.0").notes)
    assert text.count("metres") == 1 and "shop" not in text and "first" not in text


def test_two_tags_have_the_notes_between_them(forge):
    repository = forge.create("kelp")
    repository.commit({"kelp/__init__.py": OLD}, "v2.0.0")
    repository.commit({"kelp/__init__.py": NEW, "CHANGELOG.md": LOG}, "v3.0.0")
    text = text_of(compare(repository.at("v2.0.0"), repository.at("v3.0.0")).notes)
    assert "metres" in text and "rinse" not in text


def test_a_branch_has_what_is_not_released_and_an_unread_changelog_is_named(forge):
    repository = forge.create("kelp")
    repository.commit({"kelp/__init__.py": OLD}, "v4.0.0")
    repository.commit(
        {"kelp/__init__.py": NEW, "CHANGELOG.adoc": "= Changes", "README": "Kelp"}, "v5.0.0"
    )
    repository.commit({"CHANGELOG.md": LOG})
    (note,) = compare(repository.at("v4.0.0"), repository.at("main")).notes
    assert (note.title, note.content) == ("Unreleased", "- Nothing of this is out yet.")
    shown = cli("compare", repository.at("v4.0.0"), repository.at("v5.0.0")).stdout
    assert "CHANGELOG.adoc" in shown and "No release notes were found" in shown


def test_an_earlier_deprecation_gives_the_advice_that_a_removal_lacks(upgrade):
    log = """# Changes

## 2.0

- Removed `soak`, and the argument `depth` of `Pool.fill`.

### Contributors

- A bot.

## 0.9

- `soak` is deprecated. Use `rinse`.
- Imports are deprecated. Use `Pool.fill(depth=1)` with care.
"""
    guide = "# Migrating from 0.8\n\n`dry` is removed. Use `soak` instead.\n"
    upgrade({"kelp/CHANGELOG.md": log, "kelp/UPGRADING.md": guide})
    soak, depth, _ = check(against="pypi:kelp@3.0").findings
    assert [note.title for note in soak.notes] == ["2.0", "0.9"] and len(depth.notes) == 1
    assert [note.title for note in compare("installed:kelp", "pypi:kelp@3.0").notes] == ["2.0"]


def test_notes_come_from_the_site_and_only_the_pages_that_may_have_some(upgrade, serve, tmp_path):
    def release(version, text):
        return page(f'<h1 id="top">Kelp {version} release notes</h1><ul><li>{text}</li></ul>')

    pages = {
        "releases/0.9.html": release("0.9", "A trial."),
        "releases/2.0.html": release("2.0", "Removed <code>soak</code>."),
        "releases/3.0.html": release("3.0", "Tides."),
        "guide.html": page("<h1>Guide</h1><p>Remove <code>soak</code>.</p>"),
    }
    listed = packed_inventory(*(f"{path[:-5]} std:doc -1 {path} -" for path in pages))
    web = serve(
        write(
            tmp_path / "site", pages | {"index.html": page("<h1>Kelp</h1>"), "objects.inv": listed}
        )
    )
    upgrade({}, f"Documentation, {web.url}/")
    assert (
        text_of(compare("installed:kelp", "pypi:kelp@3.0").notes) == "- Removed `soak`.\n- Tides."
    )
    assert not {"/releases/0.9.html", "/guide.html"} & set(web.paths)


def test_notes_that_cannot_be_read_cost_a_warning_and_nothing_else(upgrade, forge):
    forge.login = "me:sesame"
    upgrade({}, f"Source, {forge.create('kelp').url}")
    for result in compare("installed:kelp", "pypi:kelp@3.0"), check(against="pypi:kelp@3.0"):
        assert codes(result) == ["unread-notes"] and "login" in result.warnings[0].message
    assert result.totals["breaks"] == 3


def test_nothing_is_asked_where_the_package_suffices_or_nothing_is_found(upgrade, forge):
    link = f"Source, {forge.create('kelp').url}"
    upgrade({"kelp/CHANGELOG.md": LOG}, link)
    install_python("kelp", {"kelp/__init__.py": OLD}, metadata=f"Project-URL: {link}\n")
    assert compare("installed:kelp", "pypi:kelp@3.0").notes and check().findings == ()
    assert check(against="pypi:kelp@3.0").findings[0].notes and forge.web.paths == []


def test_a_monorepos_shared_changelog_serves_a_package_without_documents(upgrade, forge):
    repository = forge.create("weeds")
    manifest = '[project]\nname = "kelp"\nversion = "3.0"\n'
    repository.commit({"libs/kelp/pyproject.toml": manifest, "CHANGELOG.md": LOG}, "v3.0")
    upgrade({}, f"Source, {repository.url}")
    result = compare("installed:kelp", "pypi:kelp@3.0")
    assert "rinse" in text_of(result.notes) and codes(result) == []
