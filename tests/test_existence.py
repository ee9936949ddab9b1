"""A name is denied only by a source that lists everything, as it is now."""

import json
import subprocess
import sys

import pytest

from helpers import (
    cli,
    codes,
    compare,
    configure,
    extract,
    inventory,
    names,
    packed_inventory,
    query,
    trust_loopback,
    write,
)
from packages import install_python
from servers import reply

LIBRARY = '''
"""Nets. Tie a :func:`knot`, or call ``splice()``."""
from typing import Generic, TypeVar

T = TypeVar("T")

def knot(): """Tie."""

class Net(Generic[T]):
    """Holds fish.

    :ivar mesh: How fine.
    """
    def cast(self): """Throw it out."""
    def haul(self): """Pull it in."""

class Seine(Net[int]):
    """Hangs."""

class Trawl(Net):
    """Drags."""
    def haul(self): """Winch it in."""

class Purse(Seine, Trawl):
    """Closes."""

class Float:
    """Has no documented member."""
    def bob(self): ...

class Log(dict):
    """Counts."""

class Proxy:
    """Forwards."""
    def __getattr__(self, name): """Anything."""
'''
MANUAL = """
Nets
====

.. automodule:: nets
   :members:
   :special-members: __getattr__
   :show-inheritance:

.. class:: Creel

   A subclass of :class:`Net` for crabs.

.. class:: Boat

   Its crane takes a subclass of :class:`Net`. :class:`Creel` is a subclass of :class:`Net`.

.. class:: Pot

   A deprecated alias of :class:`Creel`.

.. method:: Hook.bait()

   Or call ``nt.knot()``.

.. envvar:: nets

   Where they are kept.

.. envvar:: NETS_<KIND>_MESH

   How fine.

Mending
-------

.. method:: Boat.haul(net)
   :no-index:

   Lift a net aboard.

.. module:: netsmith

Tools, left to the reader.
"""


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    work = write(
        tmp_path_factory.mktemp("nets"),
        {
            "nets.py": LIBRARY,
            "conf.py": "import sys; sys.path.insert(0, '.'); extensions = ['sphinx.ext.autodoc']",
            "index.rst": MANUAL,
            "story.rst": ":orphan:\n\nStory\n=====\n\nThen ``nets.tangle`` came.\n",
        },
    )
    for command in (
        ["sphinx", "-q", ".", "sphinx"],
        ["pydoctor", "-q", "--docformat=plaintext", "--html-output=pydoctor", "nets.py"],
    ):
        subprocess.run([sys.executable, "-m", *command], cwd=work, check=True)
    return work


def verdicts(location, wanted, **options):
    checks = inventory(location, list(wanted), match_mode="exact", **options).checks
    assert all(check.reason for check in checks if check.exists is None)
    return {check.name: check.listed_as or check.exists for check in checks}


def assert_verdicts(location, wanted, **options):
    assert verdicts(location, wanted, **options) == wanted


CLASSES = {
    "nets.Seine.cast": "nets.Net.cast",
    "nets.Purse.haul": "nets.Trawl.haul",  # though Seine, its first base, has Net's
    "nets.Purse.explode": None,
    "nets.Log.keys": None,
    "nets.Proxy.anything": None,
    "nets.Net.__hash__": None,
    "Seine.cast": "nets.Net.cast",
    "nets.knot()": "nets.knot",
    "nets.explode": None,
    "knot": None,
}


@pytest.mark.parametrize("generator", ["sphinx", "pydoctor"])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_members_are_followed_as_far_as_the_bases_are_shown(generated, generator, is_indexed):
    if is_indexed:
        cli("index", generated / generator)
    assert_verdicts(generated / generator, CLASSES)


def test_what_an_author_writes_is_followed_and_never_taken_for_whole(generated):
    wanted = {
        "nets.Creel.cast": "nets.Net.cast",
        "nets.Pot.cast": "nets.Net.cast",
        "nets.Creel.explode": None,
        "nets.Boat.cast": None,
        "nets.Seine.mesh": None,
        "nets.Float.bob": None,
        "nets.tangle": None,
        "nets.Hook": "nets.Hook.bait",
        "nt.knot": "nets.knot",
        "ns.knot": None,
        "net.knot": None,
        "Boat.haul": "Mending",
        "NETS_COD_MESH": "NETS_<KIND>_MESH",
        "NETS_SEA_BASS_MESH": None,
        "NETS_EXPLODE": None,
        "nets.splice": None,
        "nets.MAX_DEPTH": None,
        "nets.KNOT": None,
        "nets.core.Net": None,
        "netsmith.needle": None,
        "numpy.array": None,
    }
    assert_verdicts(generated / "sphinx", wanted)


def test_an_inherited_member_is_browsed_and_extracted(generated):
    found = query(generated / "sphinx", "nets.Purse.haul")
    assert (names(found)[0], codes(found)) == ("nets.Trawl.haul", [])
    assert extract(generated / "sphinx", "nets.Purse.haul").content == "Winch it in."


def test_a_role_in_front_of_a_listed_name(tiny_folder):
    write(tiny_folder, {"objects.inv": packed_inventory("command:ebb cmake:command 1 api.html -")})
    assert_verdicts(tiny_folder, {"ebb": "command:ebb"})


def test_a_rust_type_has_what_its_page_shows(site):
    wanted = {"tide_pool::Gauge::into": None, "Gauge::explode": False, "tide_pool::explode": False}
    assert_verdicts(site("rustdoc"), wanted)


def test_a_manual_says_that_it_does_not_list_a_name(tiny_folder):
    result = inventory(tiny_folder, ["tiny.ebbb", "tiny.ebb"], match_mode="exact", role="class")
    unlisted, filtered = result.checks
    assert (unlisted.exists, unlisted.nearest[0], filtered.exists) == (None, "tiny.ebb", None)
    assert "does not list it" in unlisted.reason


def test_of_several_sites_the_owner_decides(installed, tiny_folder):
    wanted = {"tiny.explode": None, "nets.explode": False, "nets.knot": True, "other.x": None}
    assert_verdicts(tiny_folder, wanted, also=[installed])


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_bare_names_package_denies_what_its_manual_omits(tiny, is_indexed):
    source = "def ebb(): ...\ndef flow(): ...\nsurge = flow"
    install_python("tiny", {"tiny.py": source}, metadata=f"Project-URL: Docs, {tiny.url}\n")
    if is_indexed:
        cli("index", "tiny")
    for name, exists in {"tiny.surge": True, "tiny.EBB": False, "explode": False}.items():
        assert inventory("tiny", name, match_mode="exact").checks[0].exists is exists


def test_a_package_of_another_version_does_not_deny_for_the_manual(tiny):
    install_python("tiny", {"tiny.py": "def ebb(): ..."}, "0.5")
    configure(f'[sources]\ntiny = "{tiny.url}"')
    assert_verdicts("tiny@1.0", {"tiny.surge": None})


def publish(web, *operations):
    paths = {f"/{name}": {"get": {"operationId": name}} for name in operations}
    text = json.dumps({"openapi": "3.1.0", "paths": paths})
    web.routes["/openapi.json"] = reply(200, text, {"Content-Type": "application/json"})
    return f"{web.url}/openapi.json"


def test_a_denial_does_not_rest_on_a_cached_catalogue(tiny):
    trust_loopback()
    assert_verdicts(api := publish(tiny, "ebb"), {"surge": False})
    assert_verdicts(publish(tiny, "ebb", "surge"), {"surge": True})
    tiny.stop()
    assert_verdicts(api, {"flow": None})


def test_an_index_denies_only_what_its_site_still_lacks(tiny, serve, tmp_path):
    old = publish(serve(tmp_path), "ebb", "surge", "flow")
    cli("index", api := publish(tiny, "ebb"))
    publish(tiny, "ebb", "surge")
    assert_verdicts(api, {"ebb": True, "surge": None, "flow": False})
    result = compare(old, api)
    assert [[o.name for o in each] for each in (result.removed, result.unlisted)] == [
        ["flow"],
        ["surge"],
    ]
    cli("cache", "clear")
    assert_verdicts(api, {"flow": None}, offline=True)


SOURCES = {
    "__init__.py": LIBRARY + "import os\nlow, high = 1, 2\nNet.patched = 1\n",
    "made.py": "globals()['late'] = 1\n",
    "lazy.py": "def __getattr__(name): ...\nclass Plain:\n    x = 1\n",
    "spelt.py": "def __getattr__(name):\n    if name in ('old', 'older'):\n        return 1\n"
    "    raise AttributeError(name)\n",
    "read.py": "x = 1\nnames = locals()\nprint(names[x])\n",
    "written.py": "x = 1\nnames = locals()\nnames[x] = 2\n",
    "looped.py": "for name in 'ab':\n    locals()[name] = 1\n",
    "aliased.py": "from .tools import alias\nOLD = {'Former': 'nets.Net'}\nalias(OLD)\n",
    "handed.py": "from .tools import fill\nfill(__name__)\n",
    "parts.py": "class Boat: ...\nclass Skiff(Boat): ...\nclass Raft: ...\nequip(Raft)\n",
    "fitted.py": "from . import parts, meta\nparts.Boat.oar = meta.depth = 1\nmeta.tide = 1\n"
    "@attach(parts.Boat)\ndef sail(self): ...\n",
    "star.py": "from os.path import *\n",
    "stub.pyi": "class Fast: ...\n",
    "meta.py": "class Model(metaclass=type): ...\nclass Late:\n    def go(self): self.speed = 1\n",
    "broken.py": "def (:\n",
    "native.cpython-311-x86_64-linux-gnu.so": "",
}


@pytest.fixture
def installed():
    files = {f"nets/{name}": text for name, text in SOURCES.items()}
    install_python("nets", files)
    return "installed:nets"


def test_source_denies_only_what_it_spells_out(installed):
    unsure = """
    Net.patched Seine.patched Log.x Proxy.x made.late looped.a lazy.x star.join
    parts.Boat.oar parts.Skiff.sail parts.Raft.x meta.tide
    spelt.older written.y aliased.Former handed.x stub.x stub.Fast.x
    meta.Model.objects meta.Late.speed broken.f native.f
    """.split()
    denied = "explode aliased.x Purse.explode lazy.Plain.y meta.explode meta.Late.explode".split()
    denied += ["parts.Boat.explode", "spelt.oldest", "read.y"]
    confirmed = dict.fromkeys("Seine.cast low broken native os Log.keys".split(), True)
    wanted = dict.fromkeys(unsure) | dict.fromkeys(denied, False) | confirmed
    assert_verdicts(installed, {f"nets.{name}": answer for name, answer in wanted.items()})


def test_modules_that_were_not_read_are_named(installed):
    result = query(installed, "zebra")
    assert (codes(result), result.sites[0].coverage) == (["unread-files", "no-matches"], "partial")
    assert "nets.broken, nets.native." in result.warnings[0].message
