"""One large file is converted once, and reads as a small one does."""

from docpeek.model.workers import Workers
from docpeek_processors.toolkit.documents import pages
from helpers import cli, extract, names, query, write

FILLER = ("The tide comes in and goes out again. " * 250 + "\n\n") * 500
MANUAL = f"# Manual\n\n{FILLER}## Hull\n\nScrape each barnacle off.\n"


def test_a_search_converts_a_large_file_once(tmp_path, monkeypatch):
    split, converted = pages.split, []

    def counted(site, file):
        converted.append(file.url)
        return split(site, file)

    monkeypatch.setattr(pages, "split", counted)
    monkeypatch.setattr(Workers, "run_in_order", lambda _, tasks: (task() for task, _ in tasks))
    assert names(query(write(tmp_path / "docs", {"all.md": MANUAL}), "barnacle")) == ["Hull"]
    assert len(converted) == 1


def test_a_large_file_is_indexed(tmp_path):
    folder = write(tmp_path / "docs", {"all.md": MANUAL})
    assert "2 units" in cli("index", folder).stdout
    assert names(query(folder, "barnacle")) == ["Hull"]


def test_a_long_rst_file_keeps_its_levels_and_its_targets(tmp_path):
    parts = (f"Part {n}\n--------\n\nSee hull_.\n\n- a\n\n- b\n\n" for n in range(400))
    text = f"======\nManual\n======\n\n{''.join(parts)}.. _hull: https://example.org/hull\n"
    folder = write(tmp_path / "docs", {"all.rst": text})
    whole = extract(folder, "./all.rst#manual", lines_max=None, characters_max=None).content
    assert whole.count("## Part") == whole.count("\n\n- a\n- b") == 400 and "###" not in whole
    assert extract(folder, "./all.rst#part-0").content.startswith("See [hull](https://example.org")
