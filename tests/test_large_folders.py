"""A folder of many documents, whose titles are not all read for a name."""

import json

import pytest

from helpers import cli, codes, extract, inventory, names, query, write

API = {
    "openapi": "3.0.0",
    "info": {"title": "Hides", "version": "1"},
    "paths": {"/hides": {"get": {"summary": "List the bird hides", "responses": {}}}},
}
DOCUMENTS = {
    "guide.md": (
        "# Guide\n\n## Why use this?\n\nIt counts birds.\n\n"
        "## The `heron_wait` [option](o.md) {#waiting}\n\nIt stands still.\n\n"
        "```sh\n# Only a comment\n```\n\n<!--\n## Secret plans\n-->\n\n"
        '--8<-- "snippets/part.py"\n'
    ),
    "snippets/part.py": "The bittern booms.",
    "tabs.mdx": '---\ntitle: Tides\n---\n\n<Tab title="Curlew">It probes the mud.</Tab>\n',
    "api.rst": (
        "Birds\n=====\n\n.. module:: birds\n\n.. function:: migrate(south)\n\n   Leave.\n\n"
        ".. exception:: StormError\n\n   The wind is too strong.\n"
    ),
    "NOTES.txt": "Ringing\n-------\n\nThe dunlin is ringed.\n",
    "page.html": "<html><body><h1>Eggs</h1><p>The plover lays four.</p></body></html>",
    "openapi.json": json.dumps(API),
}
FILLING = {f"more/{n}.md": f"# Sheet {n}\n\n## Use\n\nWhy not use sheet {n}?\n" for n in range(110)}


@pytest.fixture
def large(tmp_path):
    return write(tmp_path / "large", DOCUMENTS | FILLING)


def first_place(folder, term, **options):
    found = query(folder, term, **options).documents[0]
    assert query(content_id=found.content_id).documents[0].url == found.url
    return found.url.removeprefix(f"{folder.as_uri()}/")


@pytest.mark.parametrize(
    ("term", "place"),
    [
        ("Why use this?", "guide.md#why-use-this"),
        ("The heron_wait option", "guide.md#waiting"),
        ("where the bittern booms", "guide.md#waiting"),
        ("curlew", "tabs.mdx#tides"),
        ("birds.migrate", "api.rst#birds.migrate"),
        ("birds.migarte", "api.rst#birds.migrate"),
        ("StormError: no flying today", "api.rst#birds.StormError"),
        ("is the dunlin ringed", "NOTES.txt#ringing"),
        ("how many eggs a plover lays", "page.html#eggs"),
    ],
)
def test_it_answers_as_a_small_one_does(large, tmp_path, term, place):
    small = write(tmp_path / "small", DOCUMENTS)
    assert first_place(large, term) == first_place(small, term) == place


def test_its_operations_and_roles_are_found(large):
    assert names(query(large, "GET /hides"))[0] == "GET /hides"
    assert first_place(large, "leave", role="function") == "api.rst#birds.migrate"


def test_what_only_looks_like_a_heading_is_no_result(large):
    assert not query(large, "Secret plans").documents
    assert names(query(large, "Only a comment")) == ["The heron_wait option"]
    assert not inventory(large, "Secret plans", match_mode="pattern").objects


def test_an_edit_shows_and_a_binary_file_is_named(large):
    assert not query(large, "godwit").documents
    write(large, {"snippets/part.py": "The godwit flies far.", "more/7.md": b"\x01\x02" * 99})
    result = query(large, "godwit")
    assert "godwit" in extract(large, "./guide.md#waiting").content
    assert (names(result), codes(result)) == (["The heron_wait option"], ["unread-files"])


def test_its_index_lists_what_the_folder_does(large):
    def listed():
        found = inventory(large, ".", match_mode="pattern", results_max=1000).objects
        return sorted((each.content_id, each.name, each.role) for each in found)

    live = listed()
    cli("index", large)
    assert listed() == live
    assert first_place(large, "Why use this?") == "guide.md#why-use-this"
