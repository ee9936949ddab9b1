"""The sites whose indexes are kept in tests/stored, as a release wrote them.

Those files are never written again. A release with a new format adds a folder of its own:

    python tests/stored_sites.py RELEASE/bin/docpeek tests/stored/format-N
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import generators
from helpers import TINY, definition, packed_inventory, page, write
from models import HUB_NAME, write_hub_cache
from servers import Web, redirect, reply

# An index holds its site's address, so that must not change between runs. A proxy stands in for it.
BASE = "http://127.0.0.1:9"
GENERATED = ["sphinx-furo", "mkdocs-material", "rustdoc", "docbook"]
# One page of this site fails, which leaves a gap in its index. It alone has vectors.
GAPPED = TINY | {
    "objects.inv": packed_inventory(
        "tiny.ebb py:function 1 api.html#$ -",
        "tiny.flow py:function 1 more.html#$ -",
        "tiny.surge py:function 1 down.html#$ -",
    )
}
# Since format 2. Its words have combining marks, at which that format ends a word.
FOREIGN = TINY | {
    "api.html": page(definition("tiny.ebb", "Il faut une se\u0301curite\u0301 pour les vannes.")),
    "more.html": page(definition("tiny.flow", "किताबों की सूची")),
}
_DERIVED_TRAITS = rb'(?s)<h2 id="trait-implementations".*?(?=<h2 id="synthetic)'


def act_as_proxy(web, routes):
    def relay(handler):
        handler.path = handler.path.removeprefix(BASE)
        routes.get(handler.path, type(handler).serve_file)(handler)

    web.routes["*"] = relay
    return {"http_proxy": web.url}


def write_indexes(command, into, scratch):
    for name in GENERATED:
        generators.build(name, scratch / "sites" / name, scratch / name)
    for file in scratch.glob("sites/rustdoc/**/*.html"):  # derived traits quote Rust's own manual
        file.write_bytes(re.sub(_DERIVED_TRAITS, b"", file.read_bytes()))
    write(scratch / "sites/gapped", GAPPED)
    write(scratch / "sites/foreign", FOREIGN)
    write(scratch, {"config/docpeek/settings.toml": f'semantic-model = "{HUB_NAME}"'})
    routes = {"/gapped/down.html": reply(500), "/short/": redirect(f"{BASE}/sphinx-furo/")}
    environment = act_as_proxy(Web(scratch / "sites"), routes) | {
        "XDG_DATA_HOME": str(into.resolve()),
        "XDG_CACHE_HOME": str(scratch / "cache"),
        "XDG_CONFIG_HOME": str(scratch / "config"),
        "HF_HUB_CACHE": str(write_hub_cache(scratch / "hub")),
        "no_proxy": "",
    }
    for name in ["short", *GENERATED[1:], "gapped", "foreign"]:
        arguments = ["index", f"{BASE}/{name}/", *["--semantic"] * (name == "gapped")]
        subprocess.run([command, *arguments], env=os.environ | environment, check=True)
    for lock in into.rglob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_indexes(sys.argv[1], Path(sys.argv[2]), Path(scratch))
