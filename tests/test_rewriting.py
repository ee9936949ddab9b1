"""A user's file is rewritten whole or not at all, whichever command does it."""

import itertools
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from docpeek.model.errors import DocpeekError
from docpeek.settings.rewriting import rewrite
from helpers import COMMAND, cli, configure, settings_file, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses owners, links and /dev/full")

# By the file: what it holds at first, and the command that rewrites it.
WRITERS = {
    ".docpeek.toml": ("# mine\n", "source add guide ./docs --project"),
    ".cursor/mcp.json": ('{"mine": 1}\n', "setup cursor --write"),
    ".agents/skills/docpeek/SKILL.md": ("", "setup codex --skill --scope project"),
    "out/guide.docpeek": ("mine", "index ./docs --export out/guide.docpeek --replace"),
    "out/answer.md": ("mine", "search ./docs tank --output out/answer.md"),
}
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


@pytest.fixture(autouse=True)
def docs(home):
    write(Path("docs"), {"guide.md": "# Guide\n\nRinse the tank weekly.\n"})


@pytest.fixture(params=WRITERS)
def writer(request):
    text, command = WRITERS[request.param]
    return write(Path(), {request.param: text}) / request.param, command.split()


def litter():
    return list(Path.cwd().parent.rglob(".*.docpeek-*"))


def limited_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_permissions_and_the_owner_stay(writer, tmp_path, link):
    path, command = writer
    link(real := path.rename(tmp_path / "real"), path)
    real.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    before, status = real.read_bytes(), real.stat()
    cli(*command)
    now = real.stat()
    assert path.samefile(real) and real.read_bytes() != before and litter() == []
    assert (now.st_mode, now.st_uid, now.st_gid) == (status.st_mode, status.st_uid, status.st_gid)


@pytest.mark.skipif(os.name == "posix" and os.geteuid(), reason="becomes another user")
@pytest.mark.parametrize("folder_mode", [0o755, 0o777])
def test_a_file_that_cannot_be_swapped_is_overwritten_in_place(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder), {"shared": "theirs"}) / "shared"
        path.chmod(0o666)
        path.parent.chmod(folder_mode)
        script = (
            "import os, pathlib, sys; from docpeek.settings.rewriting import rewrite; "
            "os.setuid(1234); rewrite(pathlib.Path(sys.argv[1]), bytes.upper)"
        )
        subprocess.run([sys.executable, "-c", script, path], check=True)
        assert (path.read_text(), path.stat().st_uid, os.listdir(folder)) == (
            "THEIRS",
            0,
            ["shared"],
        )


def test_a_read_only_file_is_refused(writer):
    path, command = writer
    path.chmod(0o444)
    before = path.read_bytes()
    assert "read-only" in cli(*command, status=1).stderr
    assert path.read_bytes() == before and litter() == []


@pytest.mark.parametrize("has_twin", [False, True])
def test_a_full_disk_leaves_the_file_as_it_was(has_twin):
    path = write(Path(".cursor"), {"mcp.json": '{"mine": 1}'}) / "mcp.json"
    if has_twin:
        os.link(path, "twin")
    done = cli("setup", "cursor", "--write", status=1, preexec_fn=limited_to(40))
    assert "is unchanged" in done.stderr and path.read_text() == '{"mine": 1}' and litter() == []


def test_the_next_write_clears_what_a_killed_one_left():
    die = "import os, docpeek_cli; os.replace = lambda *_: os._exit(9); docpeek_cli.main()"
    assert subprocess.call([sys.executable, "-c", die, "setup", "cursor", "--write"]) == 9
    assert litter()
    cli("setup", "cursor", "--write")
    assert litter() == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("# one\n# café\n".encode("cp1252"), "line 2 is not valid UTF-8"),
        ("# Bücher\n".encode() + b"# \x96\n", "line 2 is not valid UTF-8"),
        ("# one\n".encode("utf-16-le"), "zero bytes"),
    ],
)
def test_a_file_that_cannot_be_read_exactly_is_refused(data, cause):
    configure(data, is_exact=True)
    assert cause in cli("source", "add", "guide", "./docs", status=1).stderr
    assert settings_file().read_bytes() == data


def test_each_line_keeps_its_own_end():
    configure(before := "format = 1\r\n# one\n# two\r\n[flags]\r\n", is_exact=True)
    cli("set-feature-flag", "template-styling", "plain")
    assert settings_file().read_bytes().decode() == f'{before}template-styling = "plain"\r\n'


def test_edits_that_run_at_once_are_all_kept():
    configure("".join(f"# note {number}\n" for number in range(3000)))
    names = [f"name{number}" for number in range(6)]
    runs = [subprocess.Popen([*COMMAND, "source", "add", name, "./docs"]) for name in names]
    assert [run.wait() for run in runs] == [0] * 6
    listed = cli("source", "list").stdout
    assert all(name in listed for name in names) and litter() == []


def test_what_another_program_saves_meanwhile_is_kept():
    path, saves = Path("file"), iter([b"theirs"])

    def add_ours(old):
        path.write_bytes(next(saves, old))
        return old + b" ours"

    path.write_bytes(b"first")
    assert rewrite(path, add_ours) and path.read_bytes() == b"theirs ours"
    saves = (b"%d" % number for number in itertools.count())
    with pytest.raises(DocpeekError, match="keeps changing"):
        rewrite(path, add_ours)
    assert path.read_bytes().isdigit() and litter() == []


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "command",
    ["--help", "search ./docs tank", "detect ./none --format json", "completion bash", "serve"],
)
def test_a_failed_write_to_stdout_is_an_error(command, unbuffered):
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [*COMMAND, *command.split()],
            input=f"{hello}\n",
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
        )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and "No space left" in line


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
@pytest.mark.parametrize("opener", [tempfile.TemporaryFile, tempfile.NamedTemporaryFile])
def test_an_open_descriptor_is_written_to_and_never_swapped(name, opener):
    Path("link").symlink_to("/dev/stdout")
    Path("held").mkdir()
    with opener("a+b", buffering=0, dir="held") as out:
        out.write(b"Earlier.")
        before = os.listdir("held")
        for command, status in (("search ./docs tank --output", 0), ("index ./docs --export", 2)):
            assert subprocess.call([*COMMAND, *command.split(), name], stdout=out) == status
        out.seek(0)
        text = out.read()
        assert text.startswith(b"Earlier.") and b"weekly" in text and os.listdir("held") == before


def test_a_failed_write_leaves_no_new_file():
    command = [*COMMAND, "search", "./docs", "tank", "--output", "answer.md"]
    assert subprocess.call(command, preexec_fn=limited_to(10)) == 1
    assert not Path("answer.md").exists()


def test_a_partial_write_and_a_closed_stdout_are_errors():
    env = os.environ | {"PYTHONUNBUFFERED": "1"}
    for prepare in (limited_to(10), lambda: os.close(1)):
        with open("out", "w") as out:
            done = subprocess.run(
                [*COMMAND, "list-flags"],
                stdout=out,
                stderr=subprocess.PIPE,
                preexec_fn=prepare,
                env=env,
            )
        assert done.returncode == 1 and b"could not be written" in done.stderr
