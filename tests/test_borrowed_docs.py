"""Text that a package copies, inherits or attaches from elsewhere."""

import pytest

from helpers import codes, inventory, names, query
from packages import declare, install_npm, install_python

TOOLS = """
import functools

def copy(source):
    def apply(target):
        target.__doc__ = source.__doc__
        return target
    return apply

def copy_and_mark(method, function=None):
    if function is None:
        return functools.partial(copy_and_mark, method)
    return copy(method)(function)

def register(other):
    def apply(target):
        REGISTRY[target] = other
        return target
    return apply

class Append:
    def __init__(self, text, label=""):
        self.text = text
    def __call__(self, target):
        parts = [target.__doc__ or ""]
        parts.append(self.text)
        target.__doc__ = "".join(parts)
        return target

class Fill:
    def __init__(self, *tables, **values):
        self.values = tables or values
    def __call__(self, target):
        target.__doc__ %= self.values
        return target

def make(name, doc=None):
    def function(): ...
    function.__doc__ = doc
    return function
"""
LIBRARY = '''
import functools
from typing import Annotated
from . import _tools
from ._tools import Append, Fill, copy, copy_and_mark, make, register

SHARED = {"sift": "Separate the shells from the sand."}
SHARED["rinse"] = """Wash the salt off the %(thing)s."""
PARTS = {"rate": "rate : int\\n    Litres in each second."}

#: Seconds to wait
#: for the tide.
WAIT = 5
Serial = Annotated[str, Doc("The number on a buoy.")]

class Basin:
    def __init__(self):
        self.level = 0
        self.width = 4  #: From bank to bank.
    def drain(self):
        """Let the water out."""
    def _get_level(self):
        """The height of the water."""
    level = property(_get_level)
    depth = property(_get_level, doc="Metres down to the floor.")
    empty = drain
    def flood(self): ...
    flood.__doc__ = "Let the whole sea in."

class Lagoon(Basin):
    def drain(self): ...
    def silt(self): ...
    @classmethod
    def _describe(cls):
        cls.silt.__doc__ = "Fill up with mud." + listing(cls)

def unbound(function):
    function.__doc__ = getattr(Basin, function.__name__).__doc__
    return function

def from_method(name):
    method = getattr(Basin, name)
    def function(basin): ...
    function.__doc__ = method.__doc__
    return function

@unbound
def drain(): ...
spill = from_method("drain")

@copy(Basin.drain)
def copied(): ...
@copy_and_mark(Basin.drain)
def marked(): ...
@register(Basin.drain)
def registered(): ...
@functools.wraps(Basin.drain)
def wrapped(*arguments): ...
@Append(SHARED["sift"], "a label of several words")
def sift(): ...
@Append(Basin.drain.__doc__)
def release():
    """Open the gate."""
@Fill(thing="nets")
@Append(SHARED["rinse"])
def rinse(): ...
@Fill(PARTS)
def pump(rate):
    """Move water.

    Parameters
    ----------
    %(rate)s
    """
trickle = functools.partial(pump, rate=1)
haul = make("haul", doc="Pull all of the nets in.")
def assigned(): ...
assigned.__doc__ = Basin.drain.__doc__.replace("water", "brine")
def continued(): ...
continued.__doc__ = Basin.drain.__doc__ + \\
    Basin._get_level.__doc__
def late(): ...
copy(Basin.drain)(late)
@functools.wraps(Basin.drain, assigned=("__name__",))
def renamed(): ...
class Sieve:
    """Keeps the pebbles back."""
    def __call__(self, sand): ...
sieve = Sieve()
def one(): ...
def other(): ...
one.__doc__, other.__doc__ = other.__doc__, one.__doc__
@copy(circle)
def circle(): ...
'''
DRAIN = "Let the water out."


def read(location, name, **options):
    return query(location, content_id=name, **options).documents[0]


@pytest.mark.parametrize(
    ("name", "text", "origin"),
    [
        ("WAIT", "Seconds to wait\nfor the tide.", None),
        ("Serial", "The number on a buoy.", None),
        ("Basin.width", "From bank to bank.", None),
        ("Basin.level", "The height of the water.", "tide.Basin._get_level"),
        ("Basin.depth", "Metres down to the floor.", None),
        ("Basin.empty", DRAIN, None),
        ("Basin.flood", "Let the whole sea in.", "tide/__init__.py:28"),
        ("Lagoon.drain", DRAIN, "tide.Basin.drain"),
        ("Lagoon.silt", "Fill up with mud.", "tide/__init__.py:35"),
        ("drain", DRAIN, "tide.Basin.drain"),
        ("spill", DRAIN, "tide.Basin.drain"),
        ("copied", DRAIN, "tide.Basin.drain"),
        ("marked", DRAIN, "tide.Basin.drain"),
        ("wrapped", DRAIN, "tide.Basin.drain"),
        ("continued", f"{DRAIN}The height of the water.", "tide.Basin.drain"),
        ("late", DRAIN, "tide.Basin.drain"),
        ("assigned", "Let the brine out.", "tide.Basin.drain"),
        ("sift", "Separate the shells from the sand.", "tide/__init__.py:7"),
        ("release", f"Open the gate.\n\n{DRAIN}", "tide.Basin.drain"),
        ("rinse", "Wash the salt off the nets.", "tide/__init__.py:7"),
        ("pump", "Move water.\n\n**Parameters**\n\nrate : int\n    Litres in each second.", None),
        ("trickle", "Move water.", "tide.pump"),
        ("sieve", "Keeps the pebbles back.", "tide.Sieve"),
        ("haul", "Pull all of the nets in.", None),
    ],
)
def test_a_text_is_shown_with_where_it_is_from(name, text, origin):
    install_python("tide", {"tide/__init__.py": LIBRARY, "tide/_tools.py": TOOLS})
    document = read("installed:tide", f"tide.{name}")
    assert (document.content[: len(text)], document.doc_from) == (text, origin)
    assert (f"text is from `{origin}`." in document.content) == bool(origin)
    assert "label" not in document.content


@pytest.mark.parametrize("name", ["registered", "renamed", "one", "circle"])
def test_code_that_sets_no_text_lends_none(name):
    install_python("tide", {"tide/__init__.py": LIBRARY, "tide/_tools.py": TOOLS})
    document = read("installed:tide", f"tide.{name}")
    assert (document.content, document.doc_from) == (f"`def {name}()`", None)


def test_a_borrowed_text_answers_a_question():
    install_python("tide", {"tide/__init__.py": LIBRARY, "tide/_tools.py": TOOLS})
    assert "tide.sift" in names(query("installed:tide", "separate shells from sand"))


def test_a_compiled_object_has_its_attached_text_or_leads_to_the_site():
    attached = """
add_newdoc("reef._core", "grow", '''Add a layer of coral.''')
add_newdoc("reef._core", "Polyp", ("feed", '''Catch some plankton.'''))
"""
    files = {
        "reef/__init__.py": "from ._core import Polyp, bleach, grow\n",
        "reef/_core.pyi": "def grow(): ...\ndef bleach(): ...\nclass Polyp:\n def feed(s): ...\n",
        "reef/_core.cpython-311-x86_64-linux-gnu.so": "",
        "reef/_newdocs.py": attached,
    }
    install_python("reef", files, metadata="Project-URL: Documentation, https://reef.example/\n")
    assert read("installed:reef", "reef.grow").content.startswith("Add a layer of coral.")
    assert read("installed:reef", "reef.Polyp.feed").doc_from == "reef/_newdocs.py:3"
    assert codes(query("installed:reef", content_id="reef.grow")) == []
    (warning,) = query("installed:reef", content_id="reef.bleach").warnings
    assert warning.code == "compiled-object" and "https://reef.example/" in warning.message


GETTER = "def __getattr__(name):\n    return getattr(import_module(TABLE[name], __name__), name)\n"


@pytest.mark.parametrize(
    "loader",
    [
        f"TABLE = {{'haul': '._nets'}}\n{GETTER}",
        f"TABLE = {{'haul': 'tide._nets'}}\n{GETTER}",
        f"TABLE = {{'haul': ('_nets', 'haul')}}\n{GETTER}",
        f"TABLE = {{'haul': 'tide._nets.haul'}}\n{GETTER}",
        f"TABLE = {{'_nets': ['haul', 'gone']}}\n{GETTER}",
        "__getattr__, __dir__ = lazy.attach(__name__, submod_attrs={'_nets': ['haul']})\n",
        "def __getattr__(name):\n    if name == 'haul':\n        from ._nets import haul, knot\n"
        "        return haul\n",
    ],
)
def test_a_lazy_name_leads_to_its_definition(loader):
    nets = 'def haul():\n    """Pull the net in."""\ndef knot(): ...\n'
    install_python("tide", {"tide/__init__.py": loader, "tide/_nets.py": nets})
    assert read("installed:tide", "tide.haul").content == "Pull the net in."
    checks = inventory("installed:tide", ["tide.knot", "tide.gone"], match_mode="exact").checks
    assert [check.exists for check in checks] == [None, None]


def test_typescript_inherits_comments():
    declarations = """
export interface Gate {
  /** Raises the paddle. */
  lift(): void;
  /** Drops the paddle. */
  drop(): void;
}
export declare class IronGate implements Gate {
  /** @inheritDoc */
  lift(): void;
  drop(): void;
  /** {@inheritDoc Gate.lift} */
  open(): void;
}
"""
    declare(dependencies={"lock": "1"})
    install_npm("lock", {"index.d.ts": declarations}, types="index.d.ts")
    found = [read("npm:lock", f"IronGate.{name}") for name in ("lift", "drop", "open")]
    assert [(each.content.partition(".")[0], each.doc_from) for each in found] == [
        ("Raises the paddle", "Gate.lift"),
        ("Drops the paddle", "Gate.drop"),
        ("Raises the paddle", "Gate.lift"),
    ]
    assert "inheritDoc" not in found[2].content
