"""A page is not left out, or taken for something else, for its name alone."""

import pytest

from helpers import exists, first, needs, query, tool, write


def linked_site(folder, pages):
    """A site of some chapters and these pages, each given as its label and its text."""
    pages = {f"p{n}.html": (f"Chapter {n}", "Nothing.") for n in range(6)} | pages
    files = {path: f"<h1>{label}</h1><p>{text}</p>" for path, (label, text) in pages.items()}
    links = "".join(f'<li><a href="{path}">{label}</a>' for path, (label, _) in pages.items())
    return write(folder, files | {"index.html": f"<h1>Manual</h1><ul>{links}</ul>"})


def found(location, term):
    return [each.url.partition("#")[0] for each in query(location, term).documents]


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize(
    ("file", "label"),
    [
        ("plots.html", "Several plots on one page"),
        ("tide-merge-one-file.html", "tide-merge-one-file(1)"),
        ("single-page-apps.html", "Routing"),
        ("print.html", "The print command"),
        ("functions/all.html", "Testing each item"),
    ],
)
def test_a_page_that_only_sounds_like_the_whole_manual(serve, tmp_path, file, label, is_served):
    folder = linked_site(tmp_path / "manual", {file: (label, "Hermit crabs borrow shells.")})
    location = serve(folder).url if is_served else folder
    assert found(location, "what do hermit crabs borrow")[0].endswith(file)


@pytest.mark.parametrize(
    ("folders", "count"),
    [(("js", "go", "ts"), 3), (("2023", "2024"), 2), (("en", "de", "zh-cn"), 1), (("v1", "v2"), 1)],
)
def test_only_a_language_or_a_version_is_another_edition(tmp_path, folders, count):
    pages = {f"{name}/setup.html": ("Setup", f"Hermit crabs use {name * 9}.") for name in folders}
    assert len(found(linked_site(tmp_path / "manual", pages), "hermit crabs")) == count


@needs("doxygen")
def test_a_guide_of_doxygen_is_no_struct(tmp_path):
    source = "/** \\page structure Harbour layout\nBoats lie in rows. */\n/** A boat. */\n"
    settings = "QUIET = YES\nGENERATE_LATEX = NO\nHAVE_DOT = NO\n"
    write(tmp_path, {"boat.h": source + "struct Boat {};\n", "Doxyfile": settings})
    tool("doxygen", cwd=tmp_path)
    guide = first(tmp_path / "html", "boats lie in rows")
    assert (guide.name, guide.signature) == ("Harbour layout", None)
    assert exists(tmp_path / "html", "Boat") == [True]
    assert first(tmp_path / "html", "Boat").signature == "struct Boat"
