"""Python's standard library as a package, and which interpreter may be asked about it."""

import os
import platform
import sys
import sysconfig
from pathlib import Path

import pytest

from helpers import codes, failure, inventory, query, write
from packages import install_python

SERIES = "python{}.{}".format(*sys.version_info)


def environment(home, version=None):
    settings = f"home = {home}\nversion = {version or platform.python_version()}\n"
    write(Path(".venv"), {"pyvenv.cfg": settings})


def installation(folder, series=SERIES):
    """A Python whose interpreter only leaves a mark beside itself, and fails."""
    files = {f"bin/{series}": '#!/bin/sh\n: > "$0.ran"\nexit 1\n', f"lib/{series}/os.py": ""}
    write(folder, files | {f"lib/{series}/tide.py": 'def ebb():\n    """Go out."""\n'})
    (folder / "bin" / series).chmod(0o755)
    return folder.absolute() / "bin"


def verdicts(location, *names):
    return [check.exists for check in inventory(location, names, match_mode="exact").checks]


@pytest.fixture
def real():
    environment(Path(os.path.realpath(sys._base_executable)).parent)


def test_a_module_is_read_from_its_source(real):
    result = query("installed:json", content_id="json.dumps", part="source")
    (document,) = result.documents
    file, _, line = document.defined_at.partition(":")
    source = Path(sysconfig.get_path("stdlib"), file).read_text("utf-8").split("\n")
    assert source[int(line) - 1].startswith("def dumps(") and source[int(line)] in document.content
    assert result.location == f"installed:json@{platform.python_version()}"


def test_what_is_compiled_has_the_interpreters_text(real):
    document = query("installed:os", "os.getcwd").documents[0]
    assert (document.name, document.content) == ("os.getcwd", os.getcwd.__doc__)
    split = query("installed:builtins", content_id="str.split").documents[0]
    assert split.signature == "def split(sep=None, maxsplit=-1)"
    error = failure(query, "installed:math", content_id="math.sqrt", part="source")
    assert "compiled" in str(error)


def test_names_are_confirmed_and_denied_on_evidence(real):
    assert verdicts("installed:os", "os.path.join", "os.O_RDONLY", "os.path.explode") == [
        True,
        True,
        False,
    ]
    assert verdicts("installed:signal", "signal.SIGINT", "signal.SIGTIDE") == [True, False]
    assert verdicts("installed:sys", "sys.argv", "sys.ps1", "sys.tide") == [True, None, False]
    assert verdicts("installed:builtins", "str.title", "str.explode", "builtins.exit") == [
        True,
        False,
        True,
    ]


def test_a_distribution_goes_before_a_standard_module():
    install_python("json", {"json.py": "def own(): ...\n"})
    assert query("installed:json", "own").location == "installed:json@1.0"


@pytest.mark.parametrize("way", ["inside", "relative", "linked", "above"])
def test_an_interpreter_inside_the_project_is_never_started(way, tmp_path_factory, monkeypatch):
    home = given = installation(Path("tools"), "python3.4")
    if way == "linked":
        given = tmp_path_factory.mktemp("outside") / "python"
        given.symlink_to(home.parent)
        given /= "bin"
    elif way == "above":  # the project is a repository within the one that brought it
        write(Path(), {".git/HEAD": "", "inner/.git": ""})
        monkeypatch.chdir("inner")
    environment("../tools/bin" if way == "relative" else given, "3.4.0")
    assert query("installed:tide", "tide.ebb").documents[0].content == "Go out."
    assert "never started" in str(failure(query, "installed:math", "sqrt"))
    assert list(home.glob("*.ran")) == []


def test_an_interpreter_that_fails_leaves_the_source_and_a_warning(tmp_path_factory):
    environment(home := installation(tmp_path_factory.mktemp("outside")))
    result = query("installed:tide", "tide.ebb")
    assert (result.documents[0].content, codes(result)) == ("Go out.", ["processor-failed"])
    assert list(home.glob("*.ran")) and verdicts("installed:tide", "tide.flow") == [None]


def test_nothing_of_the_project_is_imported(real, monkeypatch):
    trap = f"open({str(Path('ran').absolute())!r}, 'w')\n"
    write(Path(), dict.fromkeys(["json.py", "sitecustomize.py", "inspect.py"], trap))
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    assert verdicts("installed:json", "json.loads", "json.parse") == [True, False]
    assert not Path("ran").exists()
