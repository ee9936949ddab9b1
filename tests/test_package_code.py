"""What a package's own files give beyond its texts: places, source, types, examples, literals."""

import shutil

import pytest

from helpers import cli, codes, failure, names, query
from packages import declare, install_npm, install_python

DRAIN = '''@checked
def drain(pool, *, depth=2):
    """Let the water out.

    >>> drain(pool)
    """
    # the sluice opens at the neap
    return os.environ.get("TIDE_SLUICE") or "```"
'''
OPS = f"import os\n\n\n{DRAIN}\ndef _headers():\n    return {{'X-Tide-Level': 1}}\n"
FRONT = '''
from typing import Literal, NotRequired, TypedDict, Unpack
from ._ops import drain

Phase = Literal["neap", "spring"]

class Filling(TypedDict):
    salinity: float
    """Grams in each litre. It is measured daily."""
    phase: NotRequired[Phase]

def wait(until: Phase | None):
    """Block until the tide turns.

    >>> pool = tide.drain(other)
    >>> wait(None)

    >>> boat.drain()  # or tide.drain(boat)

    >>> from sink import drain
    >>> drain("tide.drain(x)")

    >>> old = tide.Pump(hose)
    >>> old.hose().start()

    >>> old.start()
    """

def fill(**kwargs: Unpack[Filling]):
    """Bring the pool up to its mark."""

def copy(source):
    """Copy a pool.

    Args:
        source: The pool to copy.
    """

class Pump:
    def __init__(self, hose, retries: int = 0, *, prime: bool = False):
        """Make a pump.

        Args:
            hose: Where the water goes.
            prime: Whether to chase the air bubbles out before starting.
        """

    def start(self): ...
'''


@pytest.fixture
def tide():
    files = {
        "tide/__init__.py": FRONT,
        "tide/_ops.py": OPS,
        "tide/tricks.py": "from ._tricks_impl import skim\n",
        "tide/_tricks_impl.py": 'def skim():\n    """Bounce a stone."""\n',
        "tide/bounce.py": "from .tricks import skim\n__all__ = ['skim']\n",
        "tide/testing.py": 'def check_stone():\n    """Fail unless a stone can bounce."""\n',
        "tide/examples/harbour.py": "from tide import drain\n\ndrain(harbour)\n",
    }
    readme = "Description-Content-Type: text/markdown\n\n# Tide\n\n```py\ntide.drain(bay)\n```\n"
    return install_python("tide", files, metadata=readme)


def read(name, location="installed:tide", **options):
    return query(location, content_id=name, **options).documents[0]


def test_a_result_says_where_it_is_defined_under_its_public_name(tide):
    found = query("installed:tide", "drain").documents[0]
    assert (found.name, found.defined_at) == ("tide.drain", "tide/_ops.py:4")
    assert read("tide._ops").defined_at == "tide/_ops.py:1"
    assert "**Defined at:** tide/_ops.py:4" in cli("search", "installed:tide", "drain").stdout
    assert "tide.tricks.skim" in names(query("installed:tide", "tricks.skim"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_source_is_word_for_word_and_fits_the_size(tide, line_end):
    (tide / "tide/_ops.py").write_text(OPS, "utf-8-sig", newline=line_end)
    assert read("tide.drain", part="source").content == f"````py\n{DRAIN}````"
    cut = read("tide.drain", part="source", lines_max=4)
    assert cut.truncated and "sluice" not in cut.content
    assert "sluice" in read("tide.drain", part="source", offset=cut.next_offset).content


def test_a_parameter_called_source_keeps_its_name(tide):
    result = query("installed:tide", content_id="tide.copy", part="source")
    assert "The pool to copy." in result.documents[0].content and codes(result) == [
        "ambiguous-name"
    ]
    assert "def copy(source):" in read("tide.copy", part="source code").content


def test_a_part_called_source_in_capitals_keeps_its_name():
    code = 'def send(Source):\n    """Send.\n\n    Args:\n        Source: Who.\n    """\n'
    install_python("post", {"post.py": code})
    assert read("post.send", "installed:post", part="Source").content == "Source: Who."
    assert "def send(Source):" in read("post.send", "installed:post", part="source").content


def test_an_imported_index_reads_no_source(tide, tmp_path):
    cli("index", "installed:tide", "--export", file := tmp_path / "tide.docpeek")
    shutil.rmtree(".venv")
    cli("index", "--import", file, "--replace")
    assert failure(read, "tide.drain", "installed:tide@1.0", part="source").code == "unknown-part"


@pytest.mark.parametrize(
    ("term", "holder", "line"),
    [
        ("TIDE_SLUICE", "tide.drain", "11: return os.environ"),
        ("X-Tide-Level", "tide._ops._headers", "14: return"),
        ("where is the header 'X-Tide-Level' set", "tide._ops._headers", "14: return"),
    ],
)
def test_a_literal_finds_the_symbol_that_holds_it(tide, term, holder, line):
    found = query("installed:tide", term).documents[0]
    assert (found.name, found.part) == (holder, "source") and line in found.content
    assert line.partition(" ")[2] in read(found.content_id, part="source").content


def test_a_literal_that_the_code_lacks_is_said_to_be_missing(tide):
    result = query("installed:tide", "PUMP_BUBBLES")
    assert result.documents and "no-exact-match" in codes(result)


def test_a_literal_is_found_in_javascript_too():
    code = "function level() {\n  return process.env.KELP_LEVEL;\n}\n"
    files = {"index.d.ts": "\nexport declare function trim(): void;\n", "lib/a.js": code}
    declare(dependencies={"kelp": "1"})
    install_npm("kelp", files | {"dist/a.js": code, "test/a.js": code}, types="index.d.ts")
    (found,) = query("npm:kelp", "KELP_LEVEL").documents
    assert (found.name, found.defined_at) == ("level", "lib/a.js:1")
    assert code in read(found.content_id, "npm:kelp", part="source").content
    assert read("trim", "npm:kelp").defined_at == "index.d.ts:2"
    outside = "./=/../kelp/lib/a.js/level"
    assert failure(read, outside, "npm:kelp", part="source").code in ("missing-page", "bad-id")


def test_an_extract_spells_out_the_types_of_its_parameters(tide):
    phase = '`Phase = Literal["neap", "spring"]`'
    assert read("tide.wait").content.endswith(f"**Types**\n\n{phase}")
    assert read("tide.wait", part="until").content.endswith(phase)
    fill = read("tide.fill")
    keys = "- `salinity: float`: Grams in each litre.\n- `phase: NotRequired[Phase] = ...`"
    assert fill.content.endswith(keys) and "neap" not in fill.content
    assert "Grams" in read("tide.fill", part="salinity").content
    whole = read(fill.outline[0].content_id)
    assert "measured daily" in whole.content and phase in whole.content
    assert "tide.wait" not in names(query("installed:tide", "spring"))


def test_an_options_object_shows_its_inherited_keys():
    declarations = """
interface Base { /** How many stay. */ spare?: number; secret: string }
interface Options extends Omit<Base, "secret"> { blade: "fine" | "coarse" }
export declare function trim(options?: Partial<Options>): void;
export declare function wrap<Options>(value: Options): void;
export {};
"""
    declare(dependencies={"kelp": "1"})
    install_npm("kelp", {"index.d.ts": declarations}, types="index.d.ts")
    keys = '- `blade: "fine" | "coarse"`\n- `spare?: number`: How many stay.'
    assert read("trim", "npm:kelp").content.endswith(keys)
    assert "blade" not in read("wrap", "npm:kelp").content


MODELS = """
from typing import ClassVar, dataclass_transform
import kit

def Field(default=..., *, alias=None): ...
@dataclass_transform(kw_only_default=True, field_specifiers=(Field,))
class Meta(type): ...
class Model(metaclass=Meta):
    def __init__(self, **data): ...
@dataclass_transform()
def define(kind=None, **options): ...

class Buoy(Model):
    count: ClassVar[int] = 0
    _seen: bool = False
    name: str
    depth: float = Field(2.0, alias="metres")
class Beacon(Buoy):
    lit: bool = True
class Odd(Model):
    settings = Settings(alias_generator=to_camel)
    lamp_colour: str
class Custom(Model):
    size: int
    def __init__(self, file): ...
class Again(Beacon):
    lit: bool
CAMEL = Settings(alias_generator=to_camel)
class Shared(Model):
    settings = CAMEL
    lamp_colour: str
class Sure(Model):
    size: int = ...
    kind: Final[str] = "sure"
@kit.make
class Boat:
    oars: int = kit.slot(default=2)
class Heir(Custom):
    more: int
@define(kw_only=True)
class Raft:
    _logs: int
"""


@pytest.mark.parametrize(
    ("name", "constructor"),
    [
        ("Buoy", "Buoy(*, name: str, metres: float = 2.0)"),
        ("Beacon", "Beacon(*, name: str, metres: float = 2.0, lit: bool = True)"),
        ("Raft", "Raft(*, logs: int)"),
        ("Custom", "Custom(file)"),
        ("Sure", "Sure(*, size: int)"),
        ("Boat", "Boat(oars: int = 2)"),
        ("Again", ""),
        ("Shared", ""),
        ("Odd", ""),
        ("Heir", ""),
    ],
)
def test_a_model_shows_the_constructor_that_it_generates(name, constructor):
    code = "def make(kind): ...\ndef part(default): ...\n"
    stub = "@dataclass_transform(field_specifiers=(part,))\ndef make(kind): ...\n"
    front = "from ._code import make, part\nslot = part\n"
    install_python(
        "kit", {"kit/__init__.py": front, "kit/__init__.pyi": stub, "kit/_code.py": code}
    )
    install_python("sea", {"sea.py": MODELS})
    assert read(f"sea.{name}", "installed:sea").signature.partition("\n")[2] == constructor


def test_examples_are_gathered_from_the_whole_package(tide):
    text = read("tide.drain", part="examples").content
    places = ["README.md:3", "tide/__init__.py:15", "tide/examples/harbour.py:1"]
    assert [line[6:-2] for line in text.split("\n") if line.startswith("From `")] == places
    assert text.count(">>> drain(pool)") == 1 and "boat.drain" not in text
    assert read("tide.Pump.start", part="examples").content.endswith("pycon\n>>> old.start()\n```")


@pytest.mark.parametrize(
    ("question", "part"), [("retry the pump", "retries"), ("chase out air bubbles", "prime")]
)
def test_a_question_about_an_option_finds_the_option(tide, question, part):
    found = query("installed:tide", question).documents[0]
    assert (found.name.removesuffix(".__init__"), found.part) == ("tide.Pump", part)


def test_test_helpers_and_modules_without_text_take_no_place(tide):
    assert [n.rpartition(".")[2] for n in names(query("installed:tide", "bounce stones"))] == [
        "skim"
    ]
    assert "tide.testing.check_stone" in names(query("installed:tide", "test that stones bounce"))
    assert "tide.bounce" not in names(query("installed:tide", "bounce"))
    assert names(query("installed:tide", "tide.bounce"))[0] == "tide.bounce"


def test_a_parts_signature_joins_no_two_declarations():
    install_python("kit", {"kit.py": "class Net:\n    def __init__(self, size): ...\n"})
    install_python("rig", {"rig.py": "from dataclasses import *\n@dataclass\nclass Rig:\n  n: int"})
    types = "interface Haul { (depth: number): void }\n/** Hauls. */\nexport const haul: Haul\n"
    install_npm("kit", {"index.d.ts": types + "export class Net { constructor(size: number) }"})
    declare(dependencies={"kit": "1"})
    asked = [
        ("installed:kit", "kit.Net"),
        ("installed:rig", "rig.Rig"),
        ("npm:kit", "Net"),
        ("npm:kit", "haul"),
    ]
    parts = [query(at, content_id=name, part="source").documents[0] for at, name in asked]
    previews = [query(at, name).documents[0] for at, name in asked]
    assert [each.signature for each in parts] == [each.signature for each in previews]
    assert [each.signature for each in parts] == [
        "Net(size)",
        "Rig(n: int)",
        "constructor(size: number)",
        "const haul: Haul",
    ]
