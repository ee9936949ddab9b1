"""The command line: exit statuses, content formats and flags."""

import email
import email.policy
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from helpers import (
    COMMAND,
    cli,
    cli_json,
    configure,
    content_id,
    definition,
    extract,
    inventory,
    page,
    query,
    settings_file,
    trust_loopback,
    write,
)

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"


def test_it_gives_the_same_json_as_python(furo):
    assert (
        cli_json("query-content", furo, "gauge", "--lines-max", 2)
        == query(furo, "gauge", lines_max=2).render_as_json()
    )
    assert cli_json("query-inventory", furo, "gauge") == inventory(furo, "gauge").render_as_json()


def test_exit_statuses(tiny):
    done = cli("query-content", tiny.url, "zebra crossing")
    assert ("No matches" in done.stdout, done.stderr) == (True, "")
    done = cli("query-content", f"{tiny.url}/nothing/", "x", status=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert (
        cli_json("query-content", f"{tiny.url}/nothing/", "x", status=1)["error"]["code"]
        == "not-found"
    )
    for wrong in (["--lines-max", "-1"], ["--lines-max", "many"], ["--nope"]):
        assert (
            cli_json("query-content", tiny.url, "x", *wrong, status=2)["error"]["code"]
            == "invalid-request"
        )


def test_a_warm_query_imports_nothing_heavy(tiny):
    trust_loopback()
    query(tiny.url, "tiny.ebb")
    imported = cli(
        "query-content", tiny.url, "tiny.ebb", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert "click" in imported
    assert not re.findall(
        r" (asyncio|bs4|chardet|httpx|mcp|rich|selectolax|sphobjinv|sqlite3|importlib.metadata)$",
        imported,
        re.M,
    )


def test_text_has_no_markup(furo):
    text = cli(
        "query-content", furo, "--content-id", content_id("first-steps"), "--format", "text"
    ).stdout
    assert "\nWet weed is slippery.\n" in text and "    $ tidepool --station HARB-1\n" in text
    assert not re.search(r"\*\*|\]\(|^#", text, re.M)


def test_compact_is_at_most_half_of_verbose(furo):
    compact, verbose = (
        cli("query-content", furo, "gauge", "--verbosity", level).stdout
        for level in ("compact", "verbose")
    )
    assert 0 < len(compact) <= len(verbose) / 2
    assert (
        len(
            cli_json("query-content", furo, "gauge", "--verbosity", "compact", "--results-max", 5)[
                "documents"
            ]
        )
        == 5
    )


def test_mime_is_read_back_exactly(furo):
    message = email.message_from_bytes(
        cli("query-content", furo, "height", "--content-format", "mime").raw,
        policy=email.policy.default,
    )
    documents, parts = query(furo, "height").documents, list(message.iter_parts())
    assert message.defects == [] and len(parts) == len(documents) > 2
    for part, document in zip(parts, documents, strict=True):
        assert (part.get_content_type(), part.get_content_disposition()) == (
            "text/markdown",
            "inline",
        )
        assert part["Content-Location"] == document.url
        assert part.get_content().endswith(document.content)
        shown_id = re.search(r"Content ID:\*\* (.*)", part.get_content())[1]
        assert query(furo, content_id=shown_id).documents[0].url == document.url
        assert len(part.get_content().encode()) == int(part["Content-Length"])
    assert any("潮" in part.get_content() for part in parts)


def test_a_page_cannot_forge_a_separator_or_a_part(tiny_folder):
    forged = "x</p><pre>--- tiny.flow ---\n--docpeek-0\nContent-Type: text/html</pre><p>"
    write(tiny_folder, {"api.html": page(definition("tiny.ebb", forged))})
    arguments = (
        "query-content",
        tiny_folder,
        "--content-id",
        content_id("tiny.ebb"),
        "--content-format",
    )
    assert re.findall(r"(?m)^--- (.*) ---$", cli(*arguments, "plain").stdout) == [
        "tiny.ebb",
        "notes",
    ]
    assert len(email.message_from_bytes(cli(*arguments, "mime").raw).get_payload()) == 1


@pytest.mark.parametrize(
    ("styling", "headings", "bold"),
    [("plain", False, False), ("headings", True, False), ("full", True, True)],
)
def test_styling_governs_only_our_framing(furo, styling, headings, bold):
    configure(f'[flags]\ntemplate-styling = "{styling}"')
    text = cli("query-content", furo, "--content-id", content_id("first-steps")).stdout
    framing = text.replace(extract(furo, "first-steps").content, "")
    assert framing != text
    assert ("# " in framing, "**" in framing) == (headings, bold)


def test_the_precedence_of_flags(tiny_folder):
    def state(*options):
        flag = cli_json("list-flags")["flags"][0]
        return (
            flag["value"],
            flag["origin"],
            cli("query-content", tiny_folder, "ebb", *options).stdout[:3],
        )

    assert state() == ("none", "default", "## ")
    cli("set-feature-flag", "content-format-mime", "mime")
    assert state() == ("mime", "global", "MIM")
    assert "documents" in cli_json("query-content", tiny_folder, "ebb")
    cli("set-project-flag", "content-format-mime", "none")
    assert state("--content-format", "plain") == ("none", "project", "---")
    cli("set-project-flag", "content-format-mime", "null")
    assert state() == ("mime", "global", "MIM")


def test_edits_keep_comments_and_refusals_keep_everything():
    configure("# mine\ndeadline-seconds = 9  # patient\n\n[flags]\ntemplate-styling = 3\n")
    before = settings_file().read_bytes()
    assert "plain, headings, full" in cli("list-flags", status=1).stderr
    assert (
        "none, plain, mime"
        in cli("set-feature-flag", "content-format-mime", "true", status=2).stderr
    )
    assert "template-styling" in cli("set-feature-flag", "colour", "red", status=2).stderr
    assert settings_file().read_bytes() == before
    cli("set-feature-flag", "template-styling", "plain")
    assert "# mine\ndeadline-seconds = 9  # patient\n" in settings_file().read_text()
    assert "template-styling = plain (global)" in cli("list-flags").stdout


def test_settings_of_a_newer_format_are_left_alone():
    configure("format = 2\n", is_exact=True)
    assert "Upgrade" in cli("set-feature-flag", "template-styling", "plain", status=1).stderr
    assert settings_file().read_text() == "format = 2\n"


@pytest.fixture
def picture(tiny_folder):
    write(tiny_folder, {"index.html": page('<p><img src="a.png" alt="A"></p>'), "a.png": PNG})
    return query(tiny_folder).documents[0].assets[0].content_id


def test_binary_assets(picture, tmp_path):
    (found,) = cli_json("query-content", "--content-id", picture)["documents"]
    assert (found["media_type"], found["encoding"], found["disposition"]) == (
        "image/png",
        "base64",
        'inline; filename="a.png"',
    )
    cli("query-content", "--content-id", picture, "--output", tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == PNG
    message = email.message_from_bytes(
        cli("query-content", "--content-id", picture, "--content-format", "mime").raw
    )
    assert message.get_payload(0).get_payload(decode=True) == PNG


def test_completion():
    assert "_DOCPEEK_COMPLETE" in cli("completion", "zsh").stdout
    asking = {
        "_DOCPEEK_COMPLETE": "bash_complete",
        "COMP_WORDS": "docpeek set-feature-flag template-styling h",
        "COMP_CWORD": "3",
    }
    assert cli(env=os.environ | asking).stdout == "plain,headings\n"


posix_only = pytest.mark.skipif(
    sys.platform == "win32", reason="needs signals and a pseudo-terminal"
)


@posix_only
def test_a_closed_pipe_and_ctrl_c_are_quiet(tiny):
    process = subprocess.Popen(
        [*COMMAND, "query-content", tiny.url, "tiny.ebb"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()
    assert interrupted(tiny, "query-content", tiny.url, "tiny.flow") == ("", 130)


@posix_only
def test_ctrl_c_in_index_says_how_to_resume(tiny):
    said, status = interrupted(tiny, "index", tiny.url)
    assert said.endswith(f"To resume, run: docpeek index {tiny.url}")
    assert status == 130


def interrupted(tiny, *arguments):
    """What a command says, and its status, after Ctrl-C while it waits for a page."""
    tiny.routes["/more.html"] = tiny.stall
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while "/more.html" not in tiny.paths and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    return process.communicate()[1].strip(), process.returncode


def test_search_needs_no_quotes(furo):
    quoted = cli_json("query-content", furo, "slippery weed", "--results-max", 2)
    assert cli_json("search", furo, "slippery", "weed", "--results-max", 2) == quoted
    assert "WORDS" in cli("search", furo, status=2).stderr
