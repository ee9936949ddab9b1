"""Joining a host, and the skill. Small scripts stand in for the hosts' own programs."""

import asyncio
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
import yaml
from mcp import Client, StdioServerParameters

from docpeek.model.programs import find_program
from docpeek.settings.reading import load_settings
from docpeek_cli.application import run
from docpeek_cli.hosts import HOSTS
from docpeek_cli.hosts.entries import command_line, new_entry
from docpeek_cli.programs import pager_command
from helpers import REPOSITORY, TINY, cli, configure, definition, packed_inventory, page, write
from packages import install_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="knows the hosts' files on Linux")

# By host and scope, below the test's folder; and the program that creates the entry, if any.
PLACES = {
    ("claude-code", "user"): ("home/.claude.json", "claude"),
    ("claude-code", "project"): ("project/.mcp.json", "claude"),
    ("codex", "user"): ("home/.codex/config.toml", "codex"),
    ("codex", "project"): ("project/.codex/config.toml", None),
    ("cursor", "user"): ("home/.cursor/mcp.json", None),
    ("cursor", "project"): ("project/.cursor/mcp.json", None),
    ("vscode", "user"): ("home/config/Code/User/mcp.json", "code"),
    ("vscode", "project"): ("project/.vscode/mcp.json", None),
    ("gemini-cli", "user"): ("home/.gemini/settings.json", None),
    ("gemini-cli", "project"): ("project/.gemini/settings.json", None),
    ("claude-desktop", "user"): ("home/config/Claude/claude_desktop_config.json", None),
}
STAND_IN = """
import json, os, sys
from pathlib import Path

name, words, home = Path(sys.argv[0]).name, sys.argv[1:], Path.home()
with open(home / "ran", "a") as log:
    print(name, file=log)
if name == "code":
    entry = json.loads(words[1])
    path, table, server = home / "config/Code/User/mcp.json", "servers", entry.pop("name")
else:
    assert words[:2] == ["mcp", "add"]
    server, _, command, *args = words[words.index("--") - 1 :]
    entry, table = {"command": command, "args": args}, "mcpServers"
    path = home / ".claude.json" if "user" in words else Path(".mcp.json")
if name == "codex":
    path = home / ".codex/config.toml"
path.parent.mkdir(parents=True, exist_ok=True)
text = path.read_text() if path.exists() else ""
if name == "codex":
    lines = (f"{key} = {json.dumps(value)}\\n" for key, value in entry.items())
    path.write_text(f"{text}\\n[mcp_servers.{server}]\\n{''.join(lines)}")
    path.chmod(0o600)
else:
    data = json.loads(text or "{}")
    assert server not in data.setdefault(table, {})
    data[table][server] = entry
    path.write_text(json.dumps(data))
"""
DESKTOP, PACKAGED = "claude_desktop_config.json", "Packages/Claude_x1/LocalCache/Roaming/Claude"
SKILL = REPOSITORY / "interfaces/docpeek_cli/hosts/SKILL.md"


@pytest.fixture(autouse=True)
def programs(home, tmp_path, monkeypatch):
    """A home of the test's own, and a PATH without any real host."""
    monkeypatch.setenv("HOME", str(write(tmp_path / "home", {"ran": ""})))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in list(os.environ):  # the machine's own would be named in an entry
        if re.search("TOKEN|CERT|VSCODE_|APPDATA", name):
            monkeypatch.delenv(name)
    script = f"#!{sys.executable}\n{STAND_IN}"
    folder = write(tmp_path / "bin", dict.fromkeys(("claude", "codex", "code"), script))
    for program in folder.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return folder


def ran():
    return (Path.home() / "ran").read_text().split()


def servers(text):
    (table,) = (json.loads(text) if text.startswith("{") else tomllib.loads(text)).values()
    return table


def printed_entry(host, *options):
    text = cli("setup", host, *options).stdout
    if host != "claude-code":
        return servers(text)["docpeek"]
    command, *arguments = shlex.split(text.partition(" docpeek -- ")[2])
    return {"command": command, "args": arguments}


def saved(path, content):
    return write(path.parent, {path.name: content}) / path.name


@pytest.mark.parametrize(("host", "scope"), PLACES)
def test_what_is_printed_is_what_is_written_once(tmp_path, host, scope):
    name, program = PLACES[host, scope]
    path, entry = tmp_path / name, printed_entry(host, "--scope", scope)
    assert not path.exists() and ran() == []
    assert ("--compat" in entry["args"]) == (host in ("cursor", "gemini-cli", "claude-desktop"))
    assert ("--project" in entry["args"]) == (host in ("cursor", "vscode") and scope == "project")
    done = cli("setup", host, "--scope", scope, "--write")
    assert f"Added docpeek to {path}." in done.stderr and done.stdout == ""
    assert servers(path.read_text()) == {"docpeek": entry}
    before = path.stat()
    assert "Nothing was changed" in cli("setup", host, "--scope", scope, "--write").stderr
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert ran() == [program] * bool(program)


def test_the_printed_command_runs_in_a_shell():
    subprocess.run(cli("setup", "claude-code").stdout, shell=True, check=True)
    assert "Nothing was changed" in cli("setup", "claude-code", "--write").stderr


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\Tools\docpeek.exe", r"C:\Tools\docpeek.exe"),
        (r"C:\Program Files (x86)\docpeek.exe", r'"C:\Program Files (x86)\docpeek.exe"'),
        (r"C:\R&D\docpeek.exe", r'"C:\R&D\docpeek.exe"'),
        (r"C:\%OS%\docpeek.exe", r'"C:\\"^%"OS"^%"\docpeek.exe"'),
    ],
)
def test_quoting_for_cmd(word, quoted):
    assert command_line(["claude", "--", word], "nt") == f"claude -- {quoted}"


def test_scopes_and_their_defaults(tmp_path):
    for host, scope in [("cursor", "project"), ("vscode", "project"), ("gemini-cli", "user")]:
        assert str(tmp_path / PLACES[host, scope][0]) in cli("setup", host).stderr
    refused = cli("setup", "claude-desktop", "--scope", "project", status=2)
    assert "no project scope. Use --scope user" in refused.stderr and refused.stdout == ""
    assert "Name a host" in cli("setup", "--write", status=2).stderr


@pytest.mark.parametrize(
    ("host", "variable", "name"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini-cli", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_host_whose_folder_was_moved(tmp_path, monkeypatch, host, variable, name):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    path = saved(tmp_path / "moved" / name, "")
    cli("setup", host, "--write")
    assert list(servers(path.read_text())) == ["docpeek"]


def test_geminis_trust_is_explained_and_not_given():
    done = cli("setup", "gemini-cli")
    assert '"trust": true' in done.stderr and "trust" not in done.stdout
    assert '"trust": true' in cli("setup", "gemini-cli", "--write").stderr


def test_gemini_is_told_the_names_of_the_secrets_that_it_would_withhold(monkeypatch):
    configure(
        '[hosts."wiki.example"]\ntoken-env = "WIKI_TOKEN"\nheaders-env = { Key = "WIKI_KEY" }'
    )
    monkeypatch.setenv("HTTPS_PROXY", "http://me:s3cret@127.0.0.1:1")
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    monkeypatch.setenv("SSL_CERT_FILE", "/bundle.pem")
    own = {"WIKI_KEY": "$MINE", "A": "b"}
    text = json.dumps({"mcpServers": {"docpeek": {"env": own}}})
    path = saved(Path.home() / ".gemini/settings.json", text)
    cli("setup", "gemini-cli", "--write")
    added = {name: f"${{{name}}}" for name in ("WIKI_TOKEN", "HTTPS_PROXY", "SSL_CERT_FILE")}
    assert servers(path.read_text())["docpeek"]["env"] == own | added


def test_the_server_works_with_only_the_variables_that_codex_passes_on(tiny, monkeypatch):
    configure(
        f'[sources]\nwiki = "{tiny.url}"\n[hosts."{tiny.url}"]\ntoken-env = "WIKI_TOKEN"\n'
        '[hosts."other.example"]\ntoken-env = "pasted-s3cret"\nheaders-env = { Key = "OTHER_KEY" }'
    )
    monkeypatch.setenv("WIKI_TOKEN", "s3cret")
    monkeypatch.setenv("PIP_CLIENT_CERT", "s3cret.pem")
    entry = printed_entry("codex")
    assert entry["required"] is True and "s3cret" not in str(entry)
    assert {"OTHER_KEY", "PIP_CLIENT_CERT", "https_proxy"} <= set(entry["env_vars"])
    passed = {name: os.environ[name] for name in entry["env_vars"] if name in os.environ}

    async def run():
        server = StdioServerParameters(command=entry["command"], args=entry["args"], env=passed)
        async with Client(server) as connected:
            return await connected.call_tool("query_content", {"location": "wiki", "term": "ebb"})

    assert asyncio.run(run()).structured_content["documents"][0]["name"] == "tiny.ebb"


def test_codex_passes_on_every_variable_that_the_library_reads():
    files = [*REPOSITORY.glob("sources/**/*.py"), *REPOSITORY.glob("processors/**/*.py")]
    source = "".join(path.read_text() for path in files)
    lines = re.findall(r"environ\.get\(.*|_VARIABLES = \(.*|_folder\(.*", source)
    read = set(re.findall(r'"([A-Z][A-Z_]+)"', "\n".join(lines)))
    read -= {"USERNAME", "PASSWORD"}  # these only end the names of uv's variables
    assert len(read) > 15 and read <= set(printed_entry("codex")["env_vars"])


COMMENTED = """\
// Café {"mcpServers": 1,}
{
\t"inputs": ["http://a/*b*/", "c,]",],
\t"mcpServers": {
\t\t/* theirs */
\t\t"other": {"command": "x", "env": {"KEY": "$KEY"}}%s // why
%s\t},
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_all_else_in_a_json_file_stays_as_it_was(encoding, newline):
    text = (COMMENTED % ("", "")).replace("\n", newline)
    path = saved(Path.home() / ".cursor/mcp.json", text.encode(encoding))
    cli("setup", "cursor", "--scope", "user", "--write")
    entry = json.dumps(printed_entry("cursor", "--scope", "user"), indent="\t")
    added = '\t\t"docpeek": ' + entry.replace("\n", "\n\t\t") + "\n"
    assert path.read_bytes().decode() == (COMMENTED % (",", added)).replace("\n", newline)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "// mine",
        "{}",
        '{"mcpServers":{}}',
        '{"mcpServers": { // mine\n},}',
        "{/* mine */}",
    ],
)
def test_a_json_file_with_next_to_nothing(text):
    path = saved(Path(".cursor/mcp.json"), text)
    cli("setup", "cursor", "--write")
    assert ("mine" in path.read_text()) == ("mine" in text)
    plain = re.sub(r"// mine|/\* mine \*/|,(?=}$)", "", path.read_text()).strip()
    assert servers(plain) == {"docpeek": printed_entry("cursor")}


@pytest.mark.parametrize("host", ["claude-code", "gemini-cli"])
def test_what_the_user_added_to_our_entry_stays(tmp_path, host):
    own = {"trust": True, "env": {"A": "$B"}}
    old = own | {"command": "uvx", "args": ["docpeek", "serve", "--allow-host", "a.example"]}
    path = saved(tmp_path / PLACES[host, "user"][0], json.dumps({"mcpServers": {"docpeek": old}}))
    assert "Its command was: uvx docpeek serve" in cli("setup", host, "--write").stderr
    new = printed_entry(host)
    start = new["args"].index("serve") + 1
    new["args"][start:start] = ["--allow-host", "a.example"]
    assert servers(path.read_text()) == {"docpeek": own | new} and ran() == []


def test_the_users_project_and_comments_among_the_arguments_stay():
    entry = '{"args": ["serve", // pinned\n "--project=/mine"]}'
    path = saved(Path(".cursor/mcp.json"), f'{{"mcpServers": {{"docpeek": {entry}}}}}')
    cli("setup", "cursor", "--write")
    before, after = path.read_text().split("// pinned")
    assert servers(before + after)["docpeek"]["args"][-2:] == ["--project=/mine", "--compat"]


@pytest.mark.parametrize(
    "text",
    [
        '# mine\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\na = 1',
        '[mcp_servers.other]\ncommand = "x"\n[tui]\na = 1 # mine\n[mcp_servers.more]\n',
        'mcp_servers = { other = { command = "x" } } # mine\n',
        'mcp_servers.other.command = "x" # mine\nmodel = "m"\n[tui]\n',
        '[mcp_servers]\nother.command = "x"\ndocpeek = { command = "old" } # mine\n',
        '[mcp_servers]\ndocpeek.command = "old" # mine\nother.command = "x"\n',
        '[mcp_servers.docpeek]\ncommand = "old"\nrequired = false\nargs = ["-m", "a", "serve"]\n'
        'env_vars = [\n"OWN", # mine\n{ name = "NETRC" }]\n[mcp_servers.docpeek.env]\nA = "b"\n',
    ],
)
def test_all_else_in_a_toml_file_stays(text):
    path, expected = saved(Path(".codex/config.toml"), text), tomllib.loads(text)
    cli("setup", "codex", "--scope", "project", "--write")
    ours, own = printed_entry("codex"), expected["mcp_servers"].get("docpeek", {})
    if "env_vars" in own:
        own["env_vars"] += [name for name in ours["env_vars"] if name != "NETRC"]
    program = {key: ours[key] for key in ("command", "args")}
    expected["mcp_servers"]["docpeek"] = ours | own | program
    assert tomllib.loads(path.read_text()) == expected and "# mine" in path.read_text()


@pytest.mark.parametrize(
    ("host", "text", "cause"),
    [
        ("gemini-cli", '// one\n{"a": 1\n "b": 2}', "line 3 column 2"),
        ("claude-code", '{"mcpServers": {', "not valid JSON"),
        ("gemini-cli", "[]", "one JSON object"),
        ("gemini-cli", '{"mcpServers": []}', "mcpServers must be an object"),
        ("gemini-cli", '{"mcpServers": {"docpeek": {"args": "serve"}}}', "args must be a list"),
        ("claude-code", '{"mcpServers": {"docpeek": {"url": "http://a"}}}', "a remote server"),
        ("codex", "model = \n", "not valid TOML"),
        ("codex", "mcp_servers = 1\n", "mcp_servers must be a table"),
    ],
)
def test_a_file_that_cannot_be_edited_is_left_alone(tmp_path, host, text, cause):
    path = saved(tmp_path / PLACES[host, "user"][0], text)
    message = cli("setup", host, "--write", status=1).stderr
    assert str(path) in message and cause in message
    assert path.read_text() == text and ran() == []


@pytest.mark.parametrize(("host", "text"), [("gemini-cli", "{}"), ("codex", "# mine\n")])
@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_link_and_permissions_survive(tmp_path, host, text, mode):
    target, link = saved(tmp_path / "dotfiles/file", text), tmp_path / PLACES[host, "user"][0]
    target.chmod(mode)
    link.parent.mkdir()
    link.symlink_to(target)
    cli("setup", host, "--write")
    assert link.is_symlink() and list(target.parent.iterdir()) == [target]
    assert "docpeek" in target.read_text() and target.stat().st_mode & 0o777 == mode


def test_a_folder_that_cannot_be_made():
    Path(".cursor").write_text("a file")
    assert "could not be written" in cli("setup", "cursor", "--write", status=1).stderr


def test_a_hosts_program_that_fails_or_is_missing(programs):
    def message():
        said = cli("setup", "claude-code", "--write", status=1).stderr
        assert "without --write" in said and not (Path.home() / ".claude.json").exists()
        return said

    (programs / "claude").write_text("#!/bin/sh\necho Blocked by policy >&2; exit 3")
    assert "claude failed with status 3: Blocked by policy" in message()
    (programs / "claude").write_bytes(b"\0")
    assert "claude could not be started" in message()
    (programs / "claude").unlink()
    assert "claude is not on PATH" in message()


@pytest.mark.parametrize("host", ["claude-code", "codex", "vscode"])
def test_a_hosts_program_never_gets_a_file_that_exists(tmp_path, host):
    path = saved(tmp_path / PLACES[host, "user"][0], "# mine\n" if host == "codex" else "{}")
    os.link(path, twin := tmp_path / "twin")
    cli("setup", host, "--scope", "user", "--write")
    assert "docpeek" in twin.read_text() and ran() == []


def test_no_program_is_taken_from_the_working_folder(programs, monkeypatch):
    shutil.move(programs / "claude", "claude")
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(Path.cwd()), str(programs)]))
    assert "claude is not on PATH" in cli("setup", "claude-code", "--write", status=1).stderr
    monkeypatch.setenv("PAGER", "claude")
    assert pager_command() is None and ran() == []


def test_a_batch_file_is_never_run(programs, tmp_path, monkeypatch):
    for name in ("code.cmd", "less.exe"):
        shutil.copy(programs / "code", programs / name)
    on_windows = functools.partial(find_program, is_windows=True)
    monkeypatch.setattr("docpeek.facade.find_program", on_windows)
    assert run(["setup", "vscode", "--scope", "user", "--write"]) == 0
    assert list(servers((tmp_path / PLACES["vscode", "user"][0]).read_text())) == ["docpeek"]
    assert ran() == []
    monkeypatch.setenv("PAGER", "code -")
    assert pager_command(is_windows=True) is None
    monkeypatch.setenv("PAGER", '"less" -S')
    assert pager_command(is_windows=True) == [str(programs / "less.exe"), "-S"]


def test_without_its_script_docpeek_imports_nothing_from_the_project(tmp_path, monkeypatch):
    python = sys.executable
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    entry = new_entry(HOSTS["codex"], "user", load_settings(Path.cwd()))
    write(Path(), {"click.py": "raise SystemExit('the project ran')"})
    assert b"MCP server" in subprocess.check_output([python, *entry["args"], "--help"])


@pytest.mark.parametrize(
    ("system", "variable", "host", "name"),
    [
        ("darwin", "", "vscode", "home/Library/Application Support/Code/User/mcp.json"),
        ("darwin", "", "claude-desktop", f"home/Library/Application Support/Claude/{DESKTOP}"),
        ("win32", "APPDATA", "vscode", "moved/Code/User/mcp.json"),
        ("win32", "", "claude-desktop", f"home/AppData/Roaming/Claude/{DESKTOP}"),
        ("win32", "LOCALAPPDATA", "claude-desktop", f"moved/{PACKAGED}/{DESKTOP}"),
        ("linux", "VSCODE_APPDATA", "vscode", "moved/Code/User/mcp.json"),
        ("darwin", "VSCODE_PORTABLE", "vscode", "moved/user-data/User/mcp.json"),
    ],
)
def test_where_desktop_hosts_look(tmp_path, monkeypatch, system, variable, host, name):
    for folder in (tmp_path / "moved", Path.cwd()):
        (folder / PACKAGED).mkdir(parents=True)
    monkeypatch.setenv(variable or "XDG_CONFIG_HOME", str(tmp_path / "moved"))
    monkeypatch.setattr(sys, "platform", system)
    assert HOSTS[host].files["user"].path() == tmp_path / name


def installed_skills(folder):
    return sorted(
        str(path.relative_to(folder)).removesuffix("/skills/docpeek/SKILL.md")
        for path in folder.rglob("SKILL.md")
        if path.read_text() == SKILL.read_text()
    )


@pytest.mark.parametrize(
    ("arguments", "folders"),
    [
        ([], ["home/.agents", "home/.claude"]),
        (["--scope", "project"], ["project/.agents", "project/.claude"]),
        (["claude-code"], ["home/.claude"]),
        (["codex", "--scope", "project"], ["project/.agents"]),
        (["gemini-cli"], ["home/.agents"]),
    ],
)
def test_the_skill_is_installed_once(tmp_path, arguments, folders):
    done = cli("setup", "--skill", *arguments)
    assert done.stdout == "" and "not on PATH" in done.stderr
    assert installed_skills(tmp_path) == folders and ran() == []
    assert cli("setup", "--skill", *arguments).stderr.count("Nothing was changed") == len(folders)


def test_the_skill_with_the_server(tmp_path):
    assert "reads no skills" in cli("setup", "claude-desktop", "--skill", status=2).stderr
    cli("setup", "codex", "--skill", "--write")
    assert installed_skills(tmp_path) == ["home/.agents"] and ran() == ["codex"]


def test_an_earlier_skill_is_replaced_and_an_edited_one_is_not(tmp_path):
    earlier = shutil.copytree(REPOSITORY / "interfaces/docpeek_cli", tmp_path / "old/docpeek_cli")
    (earlier / "hosts/SKILL.md").write_text("An earlier release's.\n")
    cli("setup", "codex", "--skill", env=os.environ | {"PYTHONPATH": str(earlier.parent)})
    assert "Updated the skill" in cli("setup", "codex", "--skill").stderr
    path = saved(Path.home() / ".agents/skills/docpeek/SKILL.md", f"{SKILL.read_text()}Mine.")
    assert f"{path} has been edited" in cli("setup", "--skill", status=1).stderr
    assert path.read_text().endswith("Mine.") and installed_skills(Path.home()) == []
    path.unlink()
    assert cli("setup", "--skill").stderr.count("Installed the skill") == 2


@pytest.mark.parametrize(
    "mine",
    [
        b"",
        b"# Rules",
        b"# Rules\r\n\r\nMixed\nends.\r\n",
        "\ufeff# Règles\n".encode(),
        "# Règles\n\nWe quote `<!-- docpeek:start -->` here.\n".encode("cp1252"),
        "\ufeff# Règles\r\n".encode("utf-16-le"),
    ],
)
def test_the_instructions_are_added_once_and_the_rest_stays(mine):
    path = write(Path.cwd(), {"AGENTS.md": mine, "src/app.py": ""}) / "AGENTS.md"
    block = cli("setup", "--instructions").stdout
    assert "docpeek ask" in block and "docpeek check" in block and path.read_bytes() == mine
    assert str(path) in cli("setup", "--instructions", "--write", cwd="src").stderr
    once = path.read_bytes()
    added = once.removeprefix(mine).decode("utf-16-le" if b"\0" in mine else "ascii")
    assert once.startswith(mine) and added.strip().splitlines() == block.splitlines()
    assert ("\r" in added) == (b"\r" in mine)
    assert "Nothing was changed" in cli("setup", "--instructions", "--write").stderr
    assert path.read_bytes() == once


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32"])
def test_the_instructions_are_never_added_in_another_encoding_than_the_files(encoding):
    path = write(Path.cwd(), {"AGENTS.md": (mine := "# Rules\n".encode(encoding))}) / "AGENTS.md"
    assert "as UTF-8" in cli("setup", "--instructions", "--write", status=1).stderr
    assert path.read_bytes() == mine


def test_earlier_instructions_are_replaced_in_place_and_broken_marks_are_not():
    start, end = "<!-- docpeek:start -->", "<!-- docpeek:end -->"
    files = {"AGENTS.md": f"Before\n{start}\nOld.\n{end}\nAfter", "CLAUDE.md": "Mine."}
    path = write(Path.cwd(), files) / "AGENTS.md"
    assert "@AGENTS.md" in cli("setup", "--instructions", "--write").stderr
    assert path.read_text() == f"Before\n{cli('setup', '--instructions').stdout}After"
    path.write_text(broken := f"{start}\nMy own rules.\n")
    assert "once each" in cli("setup", "--instructions", "--write", status=1).stderr
    assert path.read_text() == broken


def test_the_skill_is_short_valid_and_in_the_wheel(tmp_path):
    build = f"import hatchling.build as b; print(b.build_wheel({str(tmp_path)!r}))"
    name = subprocess.check_output([sys.executable, "-c", build], cwd=REPOSITORY, text=True)
    with zipfile.ZipFile(tmp_path / name.strip()) as wheel:
        text = wheel.read("docpeek_cli/hosts/SKILL.md").decode()
    before, front, _ = text.split("---\n", 2)
    fields = yaml.safe_load(front)
    assert (before, list(fields), fields["name"]) == ("", ["name", "description"], "docpeek")
    assert len(fields["description"]) <= 1024 and len(text) < 3500


def test_every_command_of_the_skill_runs(tiny, tiny_folder, tmp_path):
    """To add a command to the skill, give each of its new capitalised words a value here."""
    text = "Let the water out. <em>depth</em> is how far.</p><pre>tiny.ebb(2)</pre><p>"
    ebb = definition("tiny.ebb", text).replace("ebb()", "ebb(depth)")
    write(tiny_folder, {"api.html": page(ebb)})
    newer = {
        "api.html": page(definition("tiny.ebb", "Let all the water out.")),
        "objects.inv": packed_inventory("tiny.ebb py:function 1 api.html#$ -"),
    }
    values = {
        "LOCATION": tiny.url,
        "QUESTION": "let the water out",
        "NAME": "tiny.ebb",
        "OTHER_NAME": "tiny.flow",
        "WORD": "ebb",
        "PARAMETER": "depth",
        "PATH": write(tmp_path / "code", {"app.py": "import tiny\ntiny.flow()"}),
        "OFFSET": 0,
        "OLD": tiny_folder,
        "NEW": write(tmp_path / "newer", TINY | newer),
    }
    write(Path.cwd(), {"requirements.txt": "tiny"})
    home = install_python("tiny", {"tiny.py": 'def ebb():\n    """Let the water out."""'})
    values["PACKAGE"] = write(home.with_name("next") / "tiny", {"__init__.py": ""})
    text = SKILL.read_text()
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", text)).splitlines()
    assert len(lines) == len(re.findall(r"(?m)(?:^|`)docpeek ", text)) > 5
    for line in lines:
        _, *words = shlex.split(line)
        arguments = [values[w.rstrip(".")] if w.isupper() else w for w in words]
        answer = cli(*arguments, status=3 * (words[0] == "check")).stdout
        assert re.search("ebb|flow|water", answer) and "No matches" not in answer, line
        if "ID" not in values:  # as an agent would, from the first preview
            values["ID"] = re.search(r"(?i)content.id\W+([\w.+/=-]+)", answer)[1]
    for options in re.findall(r"`(--[^`]+)`", text):
        assert "tiny.ebb" in cli("query-content", tiny.url, "ebb", *options.split()).stdout
