"""What a person gets at a terminal: the list, the pager, the editor, the browser and docstrings."""

import json
import os
import re
import shlex
import signal
import sys
import textwrap
from pathlib import Path

import pytest

from helpers import COMMAND, cli, definition, needs, page, query, write
from packages import install_npm, install_python

pytest.importorskip("termios", reason="needs a pseudo-terminal")

from terminals import Terminal

KEYS = "Enter read · e editor · o browser · q quit"
BACK = "Enter back to the list"
DOWN, UP = "\x1b[B", "\x1b[A"

KELP = '''\
def harvest(bed, depth=1, **options):
    """Harvest kelp from a bed.

    Parameters
    ----------
    bed : str
        The name of a :class:`~kelp.beds.Bed`.
    depth : int, optional
        How far down to cut, as in::

            harvest("north", 2)

        Roots always stay.

        .. versionchanged:: 2.0
           Fathoms became metres.
    **options
        Passed to ``cut``.

    Returns
    -------
    float
        The weight.

    See Also
    --------
    dry : Dries it.
    weigh : Weighs it.

    .. note:: Mind the otters.

    Examples
    --------
    >>> harvest("north")
    1.5
    """


def dry(fronds, hours):
    """Dry kelp in the sun. See [the guide](https://example.org/guide).

    Args:
        fronds (list[str]): What to dry, which
            may be wet.
        hours: How long.

    Raises:
        ValueError: If it rains.
    """


def weigh(fronds, unit):
    """Weigh kelp with :func:`scales`.
    :param fronds: What to put
        on the scales.
    :param unit: Such as grams.
    :type unit: str

    .. deprecated:: 3.0
       Use :meth:`Scale.read`.

    .. code-block:: python

        weigh([], "g")
        weigh([], "kg")

    .. versionchanged: 1.1 A mistyped note.
    """


def label(name):
    r"""Label kelp as <name>, from __init__ and coef_, ending in \\n.

    The marks are:
        A   the best
        B   the rest

    * **name** - Any text,
    however long.
    """
'''


@pytest.fixture
def run():
    """A function that starts docpeek on a terminal."""
    started = []

    def start(*arguments, **options):
        started.append(Terminal(*arguments, **options))
        return started[-1]

    yield start
    for terminal in started:
        terminal.close()


@pytest.fixture
def kelp():
    return install_python("kelp", {"kelp/__init__.py": KELP}) / "kelp/__init__.py"


@pytest.fixture
def listing(run, kelp):
    """A function that searches a package, and returns the terminal once it shows the list."""

    def start(*options, **variables):
        terminal = run("search", "installed:kelp", "kelp", "fronds", *options, **variables)
        terminal.shows("> 1. ", KEYS)
        return terminal

    return start


@pytest.fixture
def program(tmp_path):
    """A function that makes a program, which records its arguments and the file among them."""

    def make(name, status=0):
        script = f"""#!{sys.executable}
import json, os, sys
file = sys.argv[-1]
call = {{"arguments": sys.argv[1:]}}
if os.path.isfile(file):
    call |= {{"lines": open(file).read().split("\\n"), "mode": os.stat(file).st_mode & 0o777}}
json.dump(call, open({str(tmp_path / "call.json")!r}, "w"))
sys.exit({status})
"""
        path = write(tmp_path / "my programs", {name: script}) / name
        path.chmod(0o755)
        return str(path)

    make.call = lambda: json.loads((tmp_path / "call.json").read_text())
    return make


def found():
    return [document.name for document in query("installed:kelp", "kelp fronds").documents]


# The list


def test_a_result_is_chosen_and_read_and_the_list_comes_back(listing):
    first, second, *_ = found()
    terminal = listing(PAGER="sed s/^/PAGED/")
    terminal.press(DOWN).shows(f"> 2. {second}")
    terminal.press("\r").shows(f"PAGED{second}", BACK)
    terminal.press("\r").shows(f"> 2. {second}", KEYS)
    terminal.press(UP).shows(f"> 1. {first}")
    terminal.press("jjk").shows("> 2. ")
    terminal.press("1\r").shows(f"PAGED{first}", BACK)
    left = terminal.press("q").ends()
    assert f" 1. {first}" in left and f" 2. {second}" in left and KEYS not in left


def test_ask_has_the_list_too_and_needs_no_pager(run, kelp):
    write(Path(), {"requirements.txt": "kelp\n"})
    terminal = run("ask", "dry kelp in the sun", "--offline")
    terminal.shows("> 1. kelp.dry", KEYS)
    terminal.press("\r").shows("If it rains.", BACK)
    assert "If it rains." in terminal.press("q").ends()


@needs("less")
@pytest.mark.parametrize("variables", [{"PAGER": "less"}, {"PAGER": "less -F", "LESS": "-EX"}])
def test_less_waits_even_for_a_short_text(listing, variables):
    terminal = listing(**variables)
    terminal.press("\r").shows("kelp/__init__.py:", "(END)")
    terminal.press("q").shows("> 1. ", KEYS)
    terminal.press("q").ends()
    assert BACK.encode() not in terminal.raw


def test_the_list_fits_a_small_window_and_follows_a_resize(run, tmp_path):
    notes = {f"{n}.md": f"# Tide {n}\n\nThe tide at station {n} is high.\n" for n in range(12)}
    terminal = run("search", write(tmp_path / "notes", notes), "tide", "--results-max", 12, rows=8)
    assert "10. " not in terminal.shows("> 1. ", KEYS)
    assert "is high" in terminal.press("10").shows(">10. ", KEYS)
    terminal.resize(40, 70)
    terminal.shows("  1. ", ">10. ", KEYS)
    terminal.press("q").ends()


@pytest.mark.parametrize(("key", "status"), [("\x03", 130), ("\x04", 0), ("\x1b", 0)])
def test_each_way_out_leaves_the_list_and_a_sound_terminal(listing, key, status):
    assert f" 1. {found()[0]}" in listing().press(key).ends(status)


def test_being_terminated_restores_the_terminal(listing):
    terminal = listing()
    terminal.process.terminate()
    assert " 1. " in terminal.ends(128 + signal.SIGTERM)


def test_the_end_of_input_ends_the_list(run, kelp):
    ignoring_hangups = ["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *COMMAND]
    terminal = run("search", "installed:kelp", "fronds", command=ignoring_hangups)
    terminal.shows(KEYS)
    assert terminal.close() >= 0  # it ended by itself, and not by a signal


@needs("bash")
def test_ctrl_z_suspends_and_a_background_job_asks_nothing(run, kelp):
    search = shlex.join([*COMMAND, "search", "installed:kelp", "fronds"])
    script = f"{search}; read; fg; clear; {search} & wait $!; echo status $?"
    terminal = run(command=["bash", "-mc", script])
    terminal.shows(KEYS)
    terminal.press("\x1a").shows("Stopped")
    assert terminal.is_restored
    terminal.press("\n").shows("> 1. ", KEYS)
    left = terminal.press("q").ends()
    assert " 1. kelp." in left and "status 0" in left


def test_an_error_is_shown_in_the_list(listing, kelp):
    terminal = listing()
    kelp.write_text("")
    terminal.press("\r").shows("Error: ", "> 1. ", KEYS)
    assert "Error" not in terminal.press("j").shows("> 2. ", KEYS)
    terminal.press("q").ends()


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        (["--format", "markdown"], {}),
        (["--format", "json"], {}),
        (["--content-format", "plain"], {}),
        (["--output", "/dev/stdout"], {}),
        ([], {"TERM": "dumb"}),
        ([], {"CI": "true"}),
        ([], {"typed": "echo the next command\n"}),
        ([], {"command": ["sh", "-c", '"$@" | cat', "sh", *COMMAND]}),
        ([], {"command": ["sh", "-c", '"$@" < /dev/null', "sh", *COMMAND]}),
    ],
)
def test_nothing_is_asked_of_a_program_or_with_a_fixed_form(run, kelp, options, setting):
    terminal = run("search", "installed:kelp", "fronds", *options, **setting)
    assert "kelp.dry" in terminal.ends() and b"q quit" not in terminal.raw


def test_the_list_gives_up_if_no_key_ever_comes(run, kelp):
    code = "from docpeek_cli import main, picker; picker.FIRST_KEY_SECONDS = 0; main()"
    terminal = run("search", "installed:kelp", "fronds", command=[sys.executable, "-c", code])
    assert " 1. kelp." in terminal.ends() and b"q quit" in terminal.raw


def test_without_results_there_is_no_list(run, kelp):
    assert "no-matches" in run("search", "installed:kelp", "volcanic ash").ends()


# --pick


def test_pick_extracts_the_choice_and_ends(listing):
    assert f"{found()[1]}  function" in listing("--pick").press("2\r").ends().split("Site:")[1]
    assert "kelp/__init__.py" not in listing("--pick").press("0").ends()
    listing("--pick", "--format", "json", "--output", "chosen.json").press("j\r").ends()
    assert json.loads(Path("chosen.json").read_text())["documents"][0]["name"] == found()[1]


def test_pick_reads_a_number_from_a_pipe(kelp):
    arguments = "search", "installed:kelp", "kelp fronds", "--pick"
    done = cli(*arguments, input=b"2\n")
    assert f"# `{found()[1]}` (function" in done.stdout and "Extract which?" in done.stderr
    assert "Defined at" not in cli(*arguments, input=b"", status=1).stdout


def test_pick_fits_the_window_and_asks_nothing_about_one_result(run, furo):
    terminal = run("search", furo, "read the gauge", "--pick", rows=14)
    terminal.shows("> 1. ", " 5. ", KEYS)
    terminal.press("q").ends()
    options = "--pick", "--results-max", 1, "--part", "timeout"
    assert "Seconds to wait" in run("search", furo, "connect", *options).ends()


def test_pick_extracts_and_long_content_is_paged(run, furo):
    options = {"typed": "1\n", "rows": 10, "columns": 40, "PAGER": "sed s/^/PAGED/"}
    terminal = run("query-content", furo, "connect", "--pick", **options)
    terminal.ends()
    assert re.search(rb"PAGED.*If the station", terminal.raw)


# The editor and the browser


def edited(run, program, location, term):
    """What the editor is given for the first result: its call, and the line that it starts at."""
    terminal = run("search", location, term, EDITOR=shlex.quote(program("vi")))
    terminal.shows(KEYS)
    terminal.press("e").shows("Opened")
    terminal.press("q").ends()
    call = program.call()
    return call, call["lines"][int(call["arguments"][0]) - 1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("nano", "+39 FILE"), ("code", "--goto FILE:39"), ("hx", "FILE:39")],
)
def test_the_editor_opens_the_real_file_at_its_line(run, kelp, program, name, expected):
    editors = {"VISUAL": f"{shlex.quote(program(name))} --wait", "EDITOR": "false"}
    terminal = run("search", "installed:kelp", "kelp.dry", **editors)
    terminal.shows(KEYS)
    terminal.press("e").shows("Opened", KEYS)
    assert program.call()["arguments"] == ["--wait", *expected.replace("FILE", str(kelp)).split()]


def test_the_editor_opens_the_files_of_other_languages(run, program):
    files = {"index.d.ts": "\n\n/** Ebbs. */\nexport function ebb(): void;\n"}
    folder = install_npm("tide", files, types="index.d.ts")
    call, line = edited(run, program, "npm:tide", "ebb")
    assert call["arguments"][1] == str(folder / "index.d.ts") and "bb" in line


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("-c q.md", "# Sea\n\n- [Neap tides](#n)\n\n## Neap tides\n\nWeak.\n", "## Neap tides"),
        ("sea.rst", "Sea\n===\n\nSee neap tides.\n\nNeap tides\n----------\n\nWeak.", "Neap tides"),
        ("index.html", page('<h1>Sea</h1>\n<h2 id="n">Neap tides</h2>\n<p>Weak.</p>'), '<h2 id="n'),
    ],
)
def test_the_editor_opens_a_local_document(run, program, tmp_path, name, text, expected):
    folder = write(tmp_path / "notes", {name: text})
    call, line = edited(run, program, folder, "neap tides")
    assert call["arguments"][1] == str(folder / name) and line.startswith(expected)


def test_the_editor_gets_a_read_only_copy_of_what_is_not_the_users(run, program, tiny, index):
    index.add_wheel("kelp", {"kelp/__init__.py": KELP})
    for location, term, expected in [
        ("pypi:kelp@1.0", "kelp.dry", "def dry("),
        (tiny.url, "tiny.ebb", "ebb"),
    ]:
        call, line = edited(run, program, location, term)
        copy = call["arguments"][1]
        assert expected in line and call["mode"] == 0o400
        assert not copy.startswith(os.environ["XDG_CACHE_HOME"]) and not os.path.exists(copy)


def test_the_list_says_why_nothing_opens(listing, program):
    terminal = listing(BROWSER=program("browser"))
    terminal.press("e").shows("Set VISUAL or EDITOR", KEYS)
    terminal.press("o").shows("has no web page", KEYS)
    listing(EDITOR="no-such-editor").press("e").shows("is not on PATH")
    assert listing(EDITOR=shlex.quote(program("vi", 3))).press("e").shows("status 3")


def test_the_browser_opens_a_page_or_an_html_file(run, program, tiny, tiny_folder):
    for location, root in [(tiny.url, tiny.url), (tiny_folder, tiny_folder.as_uri())]:
        terminal = run("search", location, "tiny.ebb", BROWSER=program("browser"))
        terminal.shows(KEYS)
        terminal.press("o").shows("Opened", KEYS)
        assert program.call()["arguments"] == [f"{root}/api.html#tiny.ebb"]


def test_no_browser_is_taken_from_the_working_folder(run, program, tiny):
    Path(program("browser")).rename("browser")
    terminal = run("search", tiny.url, "tiny.ebb", BROWSER="browser", PATH=".")
    terminal.shows(KEYS)
    assert terminal.press("o").shows("No browser opened")


# Text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "harvest",
            """
            Parameters
             • bed : str
               The name of a Bed.
             • depth : int, optional
               How far down to cut, as in:
                 harvest("north", 2)
               Roots always stay.
               Changed in version 2.0: Fathoms became metres.
             • **options
               Passed to cut.
            Returns
             • float
               The weight.
            See Also
             • dry : Dries it.
             • weigh : Weighs it.
            ▌ Note
            ▌ Mind the otters.
            Examples
              >>> harvest("north")
              1.5
            """,
        ),
        (
            "dry",
            """
            Dry kelp in the sun. See the guide.
            Args
             • fronds (list[str]): What to dry, which may be wet.
             • hours: How long.
            Raises
             • ValueError: If it rains.
            """,
        ),
        (
            "weigh",
            """
            Weigh kelp with scales().
            Parameters
             • fronds: What to put on the scales.
             • unit (str): Such as grams.
            Deprecated since version 3.0: Use Scale.read().
              weigh([], "g")
              weigh([], "kg")
            versionchanged: 1.1 A mistyped note.
            """,
        ),
        (
            "label",
            r"""
            Label kelp as <name>, from __init__ and coef_, ending in \n.
            The marks are:
              A   the best
              B   the rest
             • name - Any text, however long.
            """,
        ),
    ],
)
def test_docstrings_are_laid_out(run, kelp, name, expected):
    shown = run("query-content", "installed:kelp", "--content-id", name).ends()
    assert textwrap.dedent(expected) in re.sub("\n+", "\n", shown)


def test_previews_and_parts_are_laid_out_and_a_pipe_gets_docstrings_as_written(run, kelp):
    shown = run("query-content", "installed:kelp", "harvest bed parameter").ends()
    assert "• bed : str\n       The name of a Bed." in shown
    part = "query-content", "installed:kelp", "--content-id", "weigh", "--part", "fronds"
    assert "• fronds: What to put on the scales." in run(*part).ends()
    assert ":param fronds: What to put\n" in cli(*part).stdout


def test_a_docstring_may_mix_its_kinds_of_indentation(run):
    text = "Mix.\n\n\t`tab`\n  `space`\n\xa0`other`\n\nEnd."
    install_python("mix", {"mix.py": f'def mix():\n    """{text}"""\n'})
    shown = run("query-content", "installed:mix", "--content-id", "mix.mix").ends()
    assert re.search(r"tab\s+space\s+other\s+End", shown)


def test_a_terminal_gets_colour_links_and_marked_words(run, furo):
    (terminal := run("query-content", furo, "slippery weed")).ends()
    shown = terminal.raw.decode()
    assert "\x1b[1;33mslippery" in shown and f";{furo}/guide/index.html#" in shown
    (terminal := run("query-content", furo, "slippery weed", NO_COLOR="1")).ends()
    assert not re.search(rb"\x1b\[[\d;]*3\dm", terminal.raw)


def test_a_result_has_its_link_on_its_title_and_its_signature_in_colour(run, furo):
    terminal = run("query-content", furo, "tidepool.connect", "--results-max", 1)
    result = terminal.ends().partition(" 1. ")[2].partition("\n\n")[0]
    shown = terminal.raw.decode()
    assert re.search(rf";{furo}/api.html#tidepool.connect\x1b\\[^ ]*tidepool.connect", shown)
    assert "\x1b[36mtimeout" in shown
    assert "http" not in result and result.count("\n") < 5


def test_a_terminal_gets_neither_binary_nor_a_pages_rich_markup(run, tiny_folder):
    image = {"index.html": page('<p><img src="a.png" alt="A"></p>'), "a.png": b"\x89PNG\r\n\0"}
    picture = query(write(tiny_folder, image)).documents[0].assets[0].content_id
    shown = run("query-content", "--content-id", picture).ends()
    assert "--output FILE" in shown and "iVBOR" not in shown
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", "[red]x[/nothing] :smile:"))})
    assert "[red]x[/nothing] :smile:" in run("query-content", tiny_folder, "tiny.ebb").ends()


def test_a_docstring_sends_no_control_sequence(run):
    text = "Ring \x1b]0;A\x07 &#27;]0;B&#7; |e|]0;C|b|\n\n.. |e| unicode:: 27\n.. |b| unicode:: 7\n"
    install_python("bell", {"bell.py": f'def ring():\n    """{text}"""\n'})
    terminal = run("search", "installed:bell", "ring")
    terminal.shows(KEYS)
    terminal.press("\r").shows("Ring", BACK)
    terminal.press("q").ends()
    assert b"\x1b]0" not in terminal.raw and b"\x07" not in terminal.raw
