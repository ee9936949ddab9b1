"""Questions, errors and calls as people really type them."""

import json
import re
from collections import defaultdict

import pytest
import Stemmer

from helpers import (
    cli,
    codes,
    definition,
    failure,
    names,
    packed_inventory,
    page,
    query,
    write,
)

FUNCTIONS = {
    "net.getportname": "Tell what the harbour is called.",
    "net.match_sailor": "Verify that a certificate fits a sailor.",
    "disk.relpath": "Give the route from one place to another.",
    "disk.isbuoy": "Return True if it is a buoy, which floats at a fixed place.",
    "disk.makebuoy": "Create a buoy, which floats at a fixed place.",
    "disk.set_depth": "Set the depth. The depth is set at once.",
    "disk.load_options": "Read the configuration of a gauge.",
    "tiny.install": "Install Tiny for Python 3. Tiny needs Python 3.11, as Tiny 2 did.",
    "tiny.DryError": "Raised when there is no water.",
    "tiny.refill": "Use this when the basin is closed for the season.",
}
WORDS = "<p>A port has a name and a path. Get a buoy.</p>"


def section(anchor, title, body):
    return f'<section id="{anchor}"><h2>{title}</h2>{body}</section>'


@pytest.fixture(params=["live", "indexed"])
def harbour(request, tmp_path):
    """A Python library with a C API, and enough pages for its words to be counted."""
    files = {
        f"{name}.html": page(f"<h1>Reference</h1>{definition(name, text)}")
        for name, text in FUNCTIONS.items()
    }
    files |= {f"notes{n}.html": page(f"<h1>Notes {n}</h1>{WORDS}") for n in range(8)}
    files["index.html"] = page("<h1>Tiny</h1><p>A tiny site.</p>")
    files["capi.html"] = page(f"<h1>Reference</h1>{definition('Tiny_Hoist', 'Lift an anchor.')}")
    files["hoist.html"] = page(f"<h1>Reference</h1>{definition('tiny.hoist', 'Lift an anchor.')}")
    files["errors.html"] = page(
        "<h1>Errors</h1>" + section("e0382", "E0382", "<p>A mooring was used twice.</p>")
    )
    files["objects.inv"] = packed_inventory(
        *(f"{name} py:function 1 {name}.html#$ -" for name in FUNCTIONS),
        *(f"notes{n} std:doc -1 notes{n}.html Notes" for n in range(8)),
        "Tiny_Hoist c:function 1 capi.html#$ -",
        "tiny.hoist py:function 1 hoist.html#$ -",
        "e0382 std:label -1 errors.html#$ E0382",
    )
    pages = [name.removesuffix(".html") for name in files if name.endswith(".html")]
    terms = defaultdict(list)
    for number, name in enumerate(pages):
        for word in set(re.findall(r"\w+", re.sub("<.*?>", " ", files[f"{name}.html"]).lower())):
            terms[Stemmer.Stemmer("english").stemWord(word)].append(number)
    index = {"docnames": pages, "titles": pages, "terms": terms}
    files["searchindex.js"] = f"Search.setIndex({json.dumps(index)})"
    folder = write(tmp_path / "harbour", files)
    if request.param == "indexed":
        cli("index", folder)
    return folder


@pytest.mark.parametrize(
    "term",
    [
        "How can I use Python to create a buoy?",
        "Tiny: best way to create a buoy in Python 3.11",
        "create a buoy (python3)",
        "tiny 2.x - please, how do I properly create a buoy",
    ],
)
def test_the_sites_own_name_versions_and_filler_carry_no_weight(harbour, term):
    found = names(query(harbour, term))
    assert found[0] == "disk.makebuoy" and "tiny.install" not in found


def test_filler_is_not_missed_on_a_site_that_lacks_it(harbour):
    result = query(harbour, "please, the easiest and cleanest way to really properly create a buoy")
    assert (names(result)[0], codes(result)) == ("disk.makebuoy", [])


def test_a_negated_word_finds_its_opposite(tmp_path):
    files = {"a.md": "# Quay\n\nA moored boat.", "b.md": "# Bay\n\nAn unmoored boat."}
    folder = write(tmp_path / "docs", files)
    assert names(query(folder, "a boat that is moored"))[0] == "Quay"
    assert names(query(folder, "a boat that is not moored"))[0] == "Bay"


def test_the_sites_own_name_is_searched_if_it_is_all_there_is(harbour):
    assert names(query(harbour, "what is Python"))[0] == "tiny.install"


def test_a_side_language_yields_unless_it_is_asked_about(harbour):
    assert names(query(harbour, "lift the anchor"))[0] == "tiny.hoist"
    assert "Tiny_Hoist" in names(query(harbour, "lift the anchor from C"))[:2]


def test_a_question_whether_finds_the_test(harbour):
    assert names(query(harbour, "check whether it floats at a fixed place"))[0] == "disk.isbuoy"
    assert names(query(harbour, "something that floats at a fixed place"))[0] == "disk.makebuoy"


def test_a_synonym_does_not_bring_in_another_word_with_its_stem(harbour, tmp_path):
    assert names(query(harbour, "config")) == ["disk.load_options"]
    folder = write(tmp_path / "docs", {"a.md": "# Gauge\n\nRead its configuration."})
    assert [names(query(folder, term)) for term in ("settings", "set")] == [["Gauge"], []]


@pytest.mark.parametrize(
    "term, name", [("get the name of the port", "getportname"), ("relative path", "relpath")]
)
def test_names_that_are_run_together_or_shortened_come_apart(harbour, term, name):
    assert next(found for found in names(query(harbour, term)) if "." in found).endswith(name)


def test_a_word_that_the_asker_ran_together_comes_apart(tmp_path):
    texts = {"a.md": "# Deck\n\nA rope.", "b.md": "# Hold\n\nA ladder."}
    folder = write(tmp_path / "docs", texts | {"c.md": "# Side\n\nHang the rope ladder here."})
    assert names(query(folder, "ropeladder"))[0] == "Side"


@pytest.mark.parametrize(
    "path, title, is_history",
    [
        ("sql-release-savepoint.md", "RELEASE SAVEPOINT", False),
        ("ch14-release-profiles.md", "Release profiles", False),
        ("rewriting-history.md", "Rewriting history", False),
        ("tracking-changes.md", "Tracking changes", False),
        ("release-15.md", "Release 15", True),
        ("releases/2.0.md", "Two", True),
        ("CHANGES.md", "Log", True),
        ("notes.md", "What’s new in 2.0", True),
        ("release-notes.md", "Notes", True),
    ],
)
def test_only_release_notes_are_taken_for_them(tmp_path, path, title, is_history):
    files = {
        path: f"# {title}\n\nThe winch takes a cable. Wind the cable on the winch.",
        "deck.md": "# Deck\n\nAmong much else, there is a winch here, and a spare cable.",
    }
    found = names(query(write(tmp_path / "docs", files), "winch cable"))
    assert found[0] == ("Deck" if is_history else title)


FRAMES = '  File "/srv/port/sailor.py", line 7, in match\n    verify(certificate)\n' * 60
TRACEBACK = (
    f"Traceback (most recent call last):\n{FRAMES}"
    "tiny.DryError: the basin is closed for the season\n"
)


@pytest.mark.parametrize(
    "pasted",
    [
        TRACEBACK,
        TRACEBACK.replace("\n", "\r\n"),
        " ".join(TRACEBACK.split()),
        f"Any ideas?\n\x1b[31m{TRACEBACK}\x1b[0mIt worked before.",
        f"Traceback (most recent call last):\n{FRAMES}KeyError: 'sailor'\n\n"
        f"During handling of the above exception, another exception occurred:\n\n{TRACEBACK}",
        "java.lang.RuntimeException: no sailor\n\tat port.Sailor.match(Sailor.java:7)\n"
        "Caused by: tiny.DryError: the basin is closed for the season\n\t... 2 more",
    ],
    ids=["plain", "crlf", "one line", "among words", "chained", "caused by"],
)
def test_a_traceback_is_searched_by_its_class_and_its_message(harbour, pasted):
    result = query(harbour, pasted)
    assert result.term == "tiny.DryError: the basin is closed for the season"
    assert names(result)[:2] == ["tiny.DryError", "tiny.refill"]


@pytest.mark.parametrize(
    "pasted",
    [
        "warning: unused sailor\n --> a.rs:1:1\nerror[E0382]: the basin is closed\n --> a.rs:9:2\n"
        "error: could not compile `port` due to 1 previous error",
        "src/sailor.ts(3,7): error E0382: the basin is closed",
        "Error: the basin is closed\n    at match (/srv/port/sailor.js:3:9) {\n  code: 'E0382'\n}",
    ],
)
def test_a_compilers_error_is_searched_by_its_code_and_its_message(harbour, pasted):
    result = query(harbour, pasted)
    assert result.term == "E0382: the basin is closed"
    assert names(result)[:2] == ["e0382", "tiny.refill"]


@pytest.mark.parametrize(
    "term", ["error: handling", "how to catch DryError: no water", "std::io::Error", "a:\nb"]
)
def test_other_terms_are_searched_as_they_are(harbour, term):
    assert query(harbour, term).term == " ".join(term.split())


def test_only_an_error_may_be_longer_than_a_term(tiny_folder):
    assert "term length" in str(failure(query, tiny_folder, "water: " * 400))
    assert "pasted error length" in str(failure(query, tiny_folder, TRACEBACK * 30))


def test_a_call_finds_the_form_of_its_command(tmp_path):
    def code(*lines):
        return "<pre>" + "\n".join(lines).replace("<", "&lt;") + "</pre>"

    parts = (
        section("synopsis", "Synopsis", code("net(CAST <x>)", "net(HAUL_IN <x>)"))
        + section("examples", "Examples", code("net(HAUL_IN cod)"))
        + section("casting", "Casting", code("net(CAST <x>)") + "<p>Throw it.</p>")
        + section("hauling", "Hauling", code("net(HAUL_IN <x>)") + "<p>Pull it.</p>")
    )
    files = {
        "index.html": page('<h1>Grammar</h1><p id="token">A net is a list of knots.</p>'),
        "net.html": page(f'<section id="net"><h1>net</h1><p>Fishing.</p>{parts}</section>'),
        "objects.inv": packed_inventory(
            "net std:token -1 index.html#token -", "net cmake:command 1 net.html#net -"
        ),
    }
    folder = write(tmp_path / "docs", files)
    for term in ("net(HAUL_IN)", "net(HAUL_IN herring 3)"):
        assert names(query(folder, term))[:2] == ["Hauling", "net"]
    assert names(query(folder, "net(MEND)"))[0] == "net"
    assert query(folder, "net(MEND)").documents[0].role == "command"


def test_a_weak_match_says_so_and_how_to_ask_again(harbour):
    result = query(harbour, "paint a sailor certificate with the depth of a harbour route")
    assert result.documents and codes(result) == ["weak-match"]
    assert "paint" in result.warnings[0].message
    for term in ("disk.set_depth", "read the configuration of a gauge"):
        assert codes(query(harbour, term)) == []
