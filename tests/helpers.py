"""The front doors, and small sites to knock on them with."""

import asyncio
import base64
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

import docpeek

COMMAND = [sys.executable, "-m", "docpeek_cli"]
REPOSITORY = Path(__file__).parent.parent


def query(location="", term="", **options):
    return asyncio.run(docpeek.query_content(str(location), term, **options))


def inventory(location, term="", **options):
    return asyncio.run(docpeek.query_inventory(str(location), term, **options))


def detect(location, **options):
    return asyncio.run(docpeek.detect(str(location), **options))


def detections(web, *locations):
    """For each location: its processor, its root, and how many requests that took."""
    for location in locations:
        web.forget()
        found = detect(location)
        yield found.processor, found.root, len(web.requests)


def first(location, term, **options):
    """The whole of the first result."""
    found = query(location, term, **options).documents[0]
    return query(content_id=found.content_id).documents[0]


def compare(old, new, term="", **options):
    return asyncio.run(docpeek.compare(str(old), str(new), term, **options))


def check(path=(), **options):
    return asyncio.run(docpeek.check_code(path, **options))


def findings(result):
    return {int(each.at.rpartition(":")[2]): each.severity for each in result.findings}


def marked(code):
    """The findings that the comments of some code announce, by line."""
    lines = enumerate(code.splitlines(), 1)
    found = ((n, re.search(r"(?:#|//) (breaks|deprecated|unsure)$", line)) for n, line in lines)
    return {number: mark[1] for number, mark in found if mark}


def portable(result, base):
    """A result's JSON with its IDs decoded, and without the address that differs between runs."""

    def readable(item):
        if "content_id" in item:
            item["content_id"] = base64.b64decode(item["content_id"]).decode()
        return item

    data = json.loads(json.dumps(result.render_as_json()), object_hook=readable)
    return json.loads(json.dumps(data).replace(base, "BASE"))


def content_id(text):
    return base64.b64encode(text.encode()).decode()


def extract(location, name, **options):
    (document,) = query(location, content_id=content_id(name), **options).documents
    return document


def names(result):
    return [
        item.name for item in getattr(result, "documents", None) or getattr(result, "objects", ())
    ]


def codes(result):
    return [warning.code for warning in result.warnings]


def label(result):
    site = result.sites[0]
    return site.location.rpartition("/")[2], site.version_wanted, site.version, site.version_match


def failure(operation, *arguments, **options):
    with pytest.raises(docpeek.DocpeekError) as caught:
        operation(*arguments, **options)
    return caught.value


def cli(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, timeout=120, **options
    )
    done.raw, done.stdout, done.stderr = done.stdout, done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def cli_json(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def exists(location, *asked, **options):
    result = inventory(location, list(asked), match_mode="exact", **options)
    return [each.exists for each in result.checks]


def needs(*programs):
    """A mark that skips a test without its programs, unless all of them must be there."""
    missing = [each for each in programs if not shutil.which(each)]
    may_skip = missing and not os.environ.get("DOCPEEK_ALL_GENERATORS")
    return pytest.mark.skipif(bool(may_skip), reason=f"{' and '.join(missing)} is not installed")


def tool(*command, **options):
    """What one of a language's own programs prints."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def settings_file():
    return Path(os.environ["XDG_CONFIG_HOME"], "docpeek", "settings.toml")


def configure(text, *, is_exact=False):
    """Write the global settings. Searches go by words, unless those name a model or the flag."""
    if not is_exact and "semantic" not in text:
        flags = '[flags]\nsemantic = "off"\n'
        text = text.replace("[flags]\n", flags) if "[flags]\n" in text else f"{text}\n{flags}"
    write(settings_file().parent, {"settings.toml": text})


def trust_loopback(more=""):
    """Keep copies of a loopback site as those of any other."""
    configure(f"loopback-fresh-seconds = 86400\n{more}")


def index_file():
    (path,) = Path(os.environ["XDG_DATA_HOME"]).rglob("*.sqlite")
    return path


def cache_files():
    return [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]


def page(body, head=""):
    """A page with the least that marks it as Sphinx's."""
    return (
        f'<!DOCTYPE html><html data-content_root="./"><head>{head}</head><body>'
        f'<div role="main">{body}</div></body></html>'
    )


def definition(name, text):
    return f'<dl class="py function"><dt id="{name}">{name}()</dt><dd><p>{text}</p></dd></dl>'


INVENTORY_HEADER = (
    b"# Sphinx inventory version 2\n# Project: Tiny\n# Version: 1.0\n"
    b"# The remainder of this file is compressed using zlib.\n"
)


def packed_inventory(*lines, header=INVENTORY_HEADER):
    return header + zlib.compress("".join(f"{line}\n" for line in lines).encode())


TINY = {
    "index.html": page("<h1>Tiny</h1><p>A tiny site.</p>"),
    "api.html": page("<h1>API</h1>" + definition("tiny.ebb", "Let the water out.")),
    "more.html": page("<h1>More</h1>" + definition("tiny.flow", "Let the water in.")),
    "objects.inv": packed_inventory(
        "tiny.ebb py:function 1 api.html#$ -", "tiny.flow py:function 1 more.html#$ -"
    ),
}
