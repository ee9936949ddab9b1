"""Signatures come from a package's parser, and a new language needs nothing but a parser."""

import dataclasses
import os
import re
from pathlib import Path

import pytest

from docpeek.plugin import apis
from docpeek_processors.languages.python.parsing import parse_module
from helpers import REPOSITORY, cli, cli_json, compare, content_id, extract, inventory, query, write
from packages import install_npm, install_python
from test_upgrades import changes, npm_versions, python_versions

RECIPE = (REPOSITORY / "docs/adding-a-language.md").read_text(encoding="utf-8")


@pytest.fixture
def knot(tmp_path):
    """Runs the command line with the recipe's language installed."""
    files = {
        "docpeek_knot.py": re.search(r"(?s)```python\n(.*?)```", RECIPE)[1],
        "knot-1.dist-info/METADATA": "Name: knot\nVersion: 1\n",
        "knot-1.dist-info/entry_points.txt": "[docpeek.languages]\nknot = docpeek_knot:LANGUAGE\n"
        "frayed = docpeek_knot:probe\n",
    }
    environment = os.environ | {"PYTHONPATH": str(write(tmp_path / "plugin", files))}
    return lambda *arguments: cli_json(*arguments, env=environment)


def test_the_recipe_for_a_language_works(knot):
    files = {"sea.knot": "use rope.tie\nfn dive(depth): Go under.", "odd.knot": "macro!"}
    old = write(Path("old").absolute(), files | {"rope.knot": "fn tie(a, b=1): Join two ends."})
    new = write(Path("new").absolute(), files | {"rope.knot": "fn tie(a): Join two ends."})

    found = knot("query-content", old, "join two ends")
    assert found["sites"][0]["processor"] == "knot"
    assert [warning["code"] for warning in found["warnings"]] == ["broken-plugin"]
    part = knot("query-content", old, "--content-id", content_id("sea.tie"), "--part", "b")
    assert part["documents"][0]["signature"] == "fn tie(…, b=1)"
    wanted = {"sea.tie": True, "sea.swim": False, "odd.swim": None}
    checks = knot("query-inventory", old, *wanted, "--match-mode", "exact")["checks"]
    assert {check["name"]: check.get("exists") for check in checks} == wanted
    (changed,) = knot("compare", old, new)["changed"]
    assert changed["changes"] == [{"kind": "removed", "parameter": "b", "old": "b=1"}]


def test_the_recipe_names_all_that_a_language_can_provide():
    tree = {*apis.SourceTree.__annotations__, *vars(apis.SourceTree)}
    fields = {field.name for field in dataclasses.fields(apis.SourceLanguage)}
    assert [n for n in tree | fields if n[0] != "_" and not re.search(rf"`{n}[`(]", RECIPE)] == []


# A printed signature cannot be split at these commas and signs.
@pytest.mark.parametrize("default", ["lambda a, b=2: a", "x < y", "'it\\'s, b'", '"a\\", b"'])
@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_default_has_no_parameters(default, is_indexed):
    old, new = f"def f(pick={default}, n=1): ...", "def f(pick=None, n=2): ..."
    sides = python_versions(old, new)
    for side in sides if is_indexed else ():
        cli("index", side)
    assert changes(compare(*sides)) == {"sea.f": ["default pick", "default n"]}


def test_a_variable_changes_by_its_value_or_its_type_and_not_by_gaining_one():
    old, new = "A = 1\nB = 1\nC: int = 1", "A: Final[int] = 1\nB = 2\nC: str = 1"
    assert changes(compare(*python_versions(old, new))) == {"sea.B": ["default"], "sea.C": ["type"]}


def test_a_first_parameter_is_a_receiver_by_its_place_and_not_by_its_name():
    old = "def f(cls, a): ...\nclass A:\n  def g(self, a): ..."
    new = "def f(a): ...\nclass A:\n  def g(me, a): ..."
    assert changes(compare(*python_versions(old, new))) == {"sea.f": ["removed cls", "position a"]}


def test_typescript_types_are_compared_by_their_parts():
    old = "export function a(x: string[], y: Map<1, A | B>): void\nexport function b(): Promise<A>"
    new = "export function a(x: Array<string>, y: Map<1, B | A>): void\n"
    new += "export function b(): Promise<A | undefined>"
    assert changes(compare(*npm_versions(old, new))) == {"b": ["returns"]}


CLASSES = """
import dataclasses, typing
from dataclasses import KW_ONLY, dataclass, field, field as fld
from elsewhere import Unknown
@dataclass
class Pool:
    kinds: typing.ClassVar[int] = 2
    size: int
    weeds: list = field(default_factory=list)
    drained: bool = field(default=False, init=False)
    _: KW_ONLY
    warm: bool = False
@dataclasses.dataclass(frozen=True)
class Lagoon(Pool):
    size: int = field(default=9)
    salt: float = 3.5
@dataclass(kw_only=True)
class Gate(Exception):
    side: str
class Pond(Pool): ...
class Point(typing.NamedTuple):
    x: int
    y: int = 0
@dataclass
class Own:
    size: int
    def __init__(self, litres, /): ...
@dataclass(init=False)
class Bare:
    size: int
@dataclass
class Heir(Unknown):
    size: int
@mystery
class Wrapped(Pool):
    more: int
@dataclass
class Narrow(Lagoon):
    salt: int
    size: typing.ClassVar[int] = 1
    weeds: list = fld(init=False)
@dataclass
class Conditional:
    if typing.TYPE_CHECKING:
        size: int
@dataclass
class AssignedLater:
    size: int
    size = 4
@dataclass(**OPTIONS)
class Spread:
    size: int
@dataclass
class OnBare(Bare):
    salt: float
class Mixed(dict, Pool): ...
class Sized:
    size = 3
@dataclass
class OnPlain(Sized):
    size: int
"""


def test_a_constructor_is_made_from_fields_where_all_of_them_are_known():
    install_python("sea", {"sea.py": CLASSES})
    expected = {
        "Pool": ["Pool(size: int, weeds: list = <factory>, *, warm: bool = False)"],
        "Lagoon": [
            "Lagoon(size: int = 9, weeds: list = <factory>, salt: float = 3.5, *, "
            "warm: bool = False)"
        ],
        "Gate": ["Gate(*, side: str)"],
        "Pond": ["Pond(size: int, weeds: list = <factory>, *, warm: bool = False)"],
        "Point": ["Point(x: int, y: int = 0)"],
        "Own": ["Own(litres, /)"],
        "Bare": [],
        "Heir": [],
        "Wrapped": [],
        "Narrow": ["Narrow(salt: int = 3.5, *, warm: bool = False)"],
        "OnBare": ["OnBare(size: int, salt: float)"],
        **{name: [] for name in "Conditional AssignedLater Spread Mixed OnPlain".split()},
    }
    signatures = {name: extract("installed:sea", f"sea.{name}").signature for name in expected}
    assert {name: text.split("\n")[1:] for name, text in signatures.items()} == expected


def test_a_dataclass_changes_with_its_fields_and_those_of_its_base():
    text = "@dataclass\nclass A:\n  {}\n@dataclass\nclass B(A):\n  z: int = 0"
    sides = python_versions(text.format("x: int = 0\n  y: int = 0"), text.format("y: int"))
    found = changes(compare(*sides))
    assert found["sea.A"] == found["sea.B"] == ["removed x", "required y", "position y"]


def test_a_parameter_has_its_text_where_only_the_docstrings_style_tells_it():
    docstring = "Do.\n\nParameters\n----------\na : int\n    First.\nAn aside, unindented.\n"
    docstring += "b : int\n    Second."
    install_python("kit", {"kit.py": f'def f(a, b):\n    """{docstring}"""'})
    assert extract("installed:kit", "kit.f", part="b").content == "Second."


def test_a_symbols_hidden_characters_are_not_shown():
    install_python("kit", {"kit.py": 'def f(a="x\x1b[2Jy\u202e", b=1): ...'})
    assert extract("installed:kit", "kit.f", part="a").signature == 'def f(a="xy", …)'


def test_a_nested_class_inherits_from_its_sibling():
    text = "class A:\n  class Base:\n    def f(self): ...\n  class Heir(Base): ..."
    install_python("kit", {"kit.py": text})
    checks = inventory("installed:kit", ["kit.A.Heir.f", "kit.A.Heir.g"], match_mode="exact").checks
    assert [check.exists for check in checks] == [True, False]


def test_the_blocks_of_one_module_are_merged():
    blocks = (f'declare module "tides" {{ interface Table {{ {name}(): void }} }}' for name in "ab")
    install_npm("@types/node", {"index.d.ts": "\n".join(blocks)})
    for name in ("tides.Table.a", "tides.Table.b"):
        assert query("npm:node", name).documents[0].name == name


def test_a_symbol_knows_its_lines():
    code = "import os\n\n@final\nclass A:\n    def f(self):\n        pass\n"
    kind = parse_module("sea.pools", code, None, is_package=True).symbol.members["A"]
    assert kind.span == ("sea/pools/__init__.py", 3, 6, ())
    assert kind.members["f"].span == ("sea/pools/__init__.py", 5, 6, ())


def test_a_language_says_what_its_types_calls_and_names_are_like(knot, tmp_path):
    code = (tmp_path / "plugin/docpeek_knot.py").read_text(encoding="utf-8")
    boat = 'apis.Symbol("Boat", "struct", (module,), members=members, complete=True)'
    code = code.replace("scope=(module,)", 'scope=(module, "Boat")')
    code = code.replace('"function"', '"method"')
    code = code.replace("members=members,", f'members={{"Boat": {boat}}},')
    code = code.replace("probe=probe", 'probe=probe, has_keywords=False, other_separators=("::",)')
    write(tmp_path / "plugin", {"docpeek_knot.py": code})
    old = write(Path("old").absolute(), {"sea.knot": "fn row(a): Row.\nfn sink(): Sink."})
    new = write(Path("new").absolute(), {"sea.knot": "fn row(b): Row."})
    result = knot("compare", old, new)
    assert [each["name"] for each in result["removed"]] == ["sea.Boat.sink"]
    assert [each["kind"] for each in result["changed"][0]["changes"]] == ["renamed"]
    assert knot("query-inventory", old, "sea::Boat::row", "--match-mode", "exact")["checks"][0][
        "exists"
    ]


@pytest.mark.parametrize("statement", ["from .m{} import f", "from .m{} import *"])
def test_a_long_chain_of_imports_is_followed(statement):
    files = {f"kit/m{n}.py": statement.format(n + 1) for n in range(400)}
    files |= {"kit/m400.py": 'def f():\n  "Far."\nfrom .m0 import *', "kit/__init__.py": ""}
    install_python("kit", files)
    assert extract("installed:kit", "kit.m0.f").content == "Far."


def test_a_member_that_only_another_branch_or_a_stub_shows_is_not_denied():
    source = (
        "if X:\n  class W: ...\nelse:\n  class W:\n    def b(self): ...\nclass S: ...\nclass T: ..."
    )
    stub = "class Old:\n  def b(self): ...\nclass S(Old): ...\nclass T: ..."
    install_python("kit", {"kit.py": source, "kit.pyi": stub})
    checks = inventory(
        "installed:kit", ["kit.W.b", "kit.S.b", "kit.T.b"], match_mode="exact"
    ).checks
    assert [check.exists for check in checks] == [None, None, False]


def test_a_default_export_without_a_name_and_a_function_called_like_a_type():
    text = "export default class { /** Hello. */ m(): void; get n(): number; o: number }\n"
    install_npm("kit", {"index.d.ts": text + "export function number(a: 1): 1"})
    assert extract("npm:kit", "kit.m").content == "Hello."
    signatures = [extract("npm:kit", f"kit.{name}").signature for name in "no"]
    assert signatures == ["get n(): number", "o: number"]


def test_an_export_is_compared_by_its_text(tmp_path):
    text = (
        "import threading\n@dataclass\nclass A(threading.local):\n  a: int\n"
        "class B(T):\n  def __init__(self, b): ..."
    )
    old, new = python_versions(text.replace("  a: int", "  a: int = 0"), text.replace("b)", "b=1)"))
    cli("index", old, "--export", tmp_path / "old.docpeek")
    cli("index", "--import", tmp_path / "old.docpeek", tmp_path / "imported")
    assert changes(compare(tmp_path / "imported", new)) == {
        "sea.A": ["required a"],
        "sea.B": ["default b"],
    }


def test_a_new_value_is_listed_after_a_new_signature():
    sides = python_versions("A = 1\ndef f(a: int): ...", "A = 2\ndef f(a: str): ...")
    assert list(changes(compare(*sides))) == ["sea.f", "sea.A"]


def test_the_members_of_a_removed_type_are_removed_though_a_namesake_has_them():
    declared = "export interface Context { common: { late: boolean } }"
    sides = npm_versions(f"{declared}\nexport const a: 1", "export const a: 1")
    write(sides[1], {"v1/index.d.ts": declared})
    removed = [each.name for each in compare(*sides).removed]
    assert removed == ["Context", "Context.common", "Context.common.late"]


def test_a_constant_has_the_members_of_the_class_that_makes_it():
    install_python("kit", {"kit.py": 'class A:\n  def f(self):\n    "Found."\nONE: Final = A()'})
    assert extract("installed:kit", "kit.ONE.f").content == "Found."
