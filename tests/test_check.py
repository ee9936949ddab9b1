"""Checking Python code against its packages. In the code, a comment says what a line gives."""

import re
import textwrap
from pathlib import Path

import pytest

from helpers import check, cli, cli_json, codes, failure, findings, marked, query, write
from packages import install_python

SEA = '''
import functools
from dataclasses import dataclass
from typing import TypedDict, Unpack, overload
from warnings import deprecated, warn

class Water:
    def __init__(self, size, *, echo=False):
        self.depth = 0
    def drain(self, depth): ...
    @staticmethod
    def parse(text): ...
    @deprecated("Use drain.")
    def empty(self): ...
class Pool(Water):
    def net(self): return Net()
    def __enter__(self): return self
class Spa(Pool):
    def heat(self): ...
class Net:
    def haul(self, fast=False): ...
class Proxy:
    def __getattr__(self, name): ...
class Mapped:
    def __get__(self, instance, owner): ...
class Chooser:
    def __new__(cls, *given, **named): ...
    def __init__(self): ...
@dataclass
class Reading:
    depth: float
    salt: float = 0
class Options(TypedDict):
    size: int

def connect(url, **options) -> Pool: ...
def pools() -> list[Pool]: ...
async def dive() -> Pool: ...
def tune(options: Options): ...
def fill(litres, old=None):
    if old is not None:
        warn("old is deprecated", DeprecationWarning)
def ebb():
    """Let the water out.

    .. deprecated:: 2.0
       Use fill.
    """
def flow(speed=1):
    """Let the water in.

    .. deprecated:: 2.0
       It is deprecated to call this when the tide is high.
    """
@overload
def read(path: str, *, lazy: bool) -> Water: ...
@overload
def read(path: str) -> Net: ...
@overload
def read(path: str, size: int = ...) -> Water: ...
def read(path, size=0, *, lazy=False): ...

@overload
def write(**options: Unpack[Options]): ...
def write(size=0): ...

def _logged(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
def _renaming(function):
    def wrapper(*args, **kwargs):
        kwargs.pop("old", None)
        return function(*args, **kwargs)
    return wrapper
@_logged
def swim(): ...
@_renaming
def wade(): ...

shared = Net()
__version__ = "1.0"
'''


@pytest.fixture(autouse=True)
def sea():
    install_python("sea", {"sea/__init__.py": SEA})


def holds(code, **options):
    write(Path.cwd(), {"app.py": (code := textwrap.dedent(code))})
    assert findings(check("app.py", unsure=True, **options)) == marked(code)


@pytest.mark.parametrize(
    "code",
    [
        """
        import sea, sea.shore  # breaks
        from sea import Pool, Basin  # breaks
        sea.flood()  # breaks
        sea.Pool(1).depth, sea.Pool(1).drain, sea.__name__
        sea.Pool(1).width  # breaks
        sea.Proxy().anything
        if window or conversion:
            sea.flood()  # breaks
        """,
        """
        from sea import *
        Pool(3, mix=False)  # breaks
        Pool(3, True)  # breaks
        Pool()  # breaks
        Pool(3, size=3)  # breaks
        Pool(*[3], **{"echo": True}), connect("x", anything=1), Pool(size=3)
        Pool.drain(Pool(3), 1), Pool.parse("a"), Pool(3).parse("a"), shared.haul(True)
        Pool.drain(1)  # breaks
        Reading(1, salt=2)
        Reading(1, warm=True)  # breaks
        read("a", lazy=True), read("a", 1)
        read("a", mode=1)  # breaks
        write(size=1)
        write(mode=1)  # breaks
        tune({"size": 1})
        tune({"size": 1, "warm": True})  # breaks
        tune({})  # breaks
        """,
        """
        import sea
        sea.Pool(3).empty()  # deprecated
        sea.ebb()  # deprecated
        sea.fill(1, old=2)  # deprecated
        sea.fill(1), sea.fill(1, old=None), sea.flow()
        """,
        """
        import sea
        sea.connect("x").net().haul(slow=True)  # breaks
        sea.read("a").haul(1, 2)  # breaks
        for pool in sea.pools():
            pool.drain()  # breaks
        with sea.Pool(1) as entered:
            entered.drain()  # breaks
        async def f(given: "sea.Net | None"):
            given.cast()  # breaks
            (await sea.dive()).drain()  # breaks
        def make():
            return sea.Net()
        make().cast()  # breaks
        """,
        """
        import sea
        class Mine(sea.Pool):
            def __init__(self):
                super().__init__(1, mix=True)  # breaks
                self.mesh = sea.Net()
            def run(self):
                self.mesh.cast()  # breaks
                self.drain()  # breaks
                self.skim()  # breaks
                self.run(), self.drain(1)
        class Plain(sea.Pool): ...
        Plain(1, mix=True)  # breaks
        unknown.mesh = None
        class Trawl(sea.Net):
            def haul(self, depth, speed): ...
        def f(net: sea.Net):
            net.haul(1, 2)  # unsure
        """,
        """
        import sea
        sea.swim(1)  # breaks
        sea.wade(old=1)  # unsure
        sea.Chooser(1)  # unsure
        sea.connect("x").heat()
        sea.Pool(1).heat()  # breaks
        sea.Net().cast()  # type: ignore[attr-defined]  # unsure
        sea.Net().cast()  # docpeek: ignore
        """,
        """
        import json, os, collections
        json.loads("a", 1)  # breaks
        os.getcwd(1)  # breaks
        collections.Mappings  # breaks
        "a".trim()  # breaks
        os.startfile, json.dumps(1, anything=2)
        """,
    ],
)
def test_what_is_found(code):
    holds(code)


@pytest.mark.parametrize(
    "code",
    [
        "try:\n  from sea import Basin\nexcept ImportError:\n  from sea import Bowl",
        "try:\n  sea.Pool(1, mix=1)\nexcept TypeError:\n  pass",
        "if hasattr(sea, 'flood'):\n  sea.flood()",
        "if sea.__version__ > '2':\n  sea.flood()",
        "if sys.version_info[:2] >= (3, 99):\n  sea.flood()",
        "major, minor = sys.version_info[:2]\nif major > 3:\n  sea.flood()",
        "NEW = sys.version_info > (4,)\ndef f():\n  if not NEW:\n    return\n  sea.flood()",
        "with pytest.raises(TypeError):\n  sea.Pool()",
        "net = sea.Net()\nnet.colour = 1\nnet.colour",
        "sea.flood = print\nsea.flood()",
        "def f(net: sea.Net):\n  if isinstance(net, sea.Pool):\n    net.drain(1)",
        "class A:\n  name: sea.Mapped[str]\nA().name.split()",
        "sea.Net.assert_called_once(), sea.Net.return_value",
        "def f(net: sea.Net):\n  net.colour  # unsure\nsea.connect('a', extra={'colour': 1})",
        "import os\ndef f(path: os.PathLike):\n  path.exists()",
        "import configparser\nconfigparser.ConfigParser().getlist",
        "sea.Pool(  # docpeek: ignore\n  1,\n  mix=1,\n)",
        "def f(sea):\n  sea.flood()",
        "net = sea.Net()\nnet = sea.Pool(1)\nnet.drain(1)",
        "class A(unknown.Base, sea.Net):\n  def f(self): self.cast()",
        "class A(sea.Net):\n  @sea.Proxy\n  def p(self): ...\n  def f(self): self.p.x",
        "class A(sea.Net):\n  def f(self): self.cast()\nclass B(A):\n  def cast(self): ...",
    ],
)
def test_working_code_is_left_alone(code):
    holds(f"import sys, sea\n{code}")


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (
            {
                "lake/__init__.py": "try:\n  from ._new import fill\n"
                "except ImportError:\n  def fill(litres): ...",
                "lake/_new.py": "def fill(): ...",
            },
            "lake.fill(), lake.fill(1)\nlake.fill(1, 2)  # breaks",
        ),
        (
            {
                "lake/__init__.py": "import os\nos.getenv('a')\n_gone = ['float']\n"
                "_why = {n: '' for n in _gone}\ndef __getattr__(name):\n"
                "  if name == 'lazy':\n    return 1\n"
                "  if name in _why:\n    raise AttributeError(_why[name])\n"
                "  raise AttributeError(name)"
            },
            "lake.lazy\nlake.float  # breaks",
        ),
        (
            {
                "lake/__init__.py": "from enum import Enum\nclass Tide(Enum):\n  HIGH = 1\n"
                "globals().update(Tide.__members__)"
            },
            "lake.HIGH\nlake.LOW  # breaks",
        ),
        (
            {"lake/__init__.py": "for name in ['fill']:\n  globals()[name + 's'] = 1"},
            "lake.fills  # unsure",
        ),
        (
            {
                "lake/__init__.py": "class Boat: ...",
                "lake/extras.py": "import lake\nlake.Boat.sail = print",
            },
            "lake.Boat().sail()\nlake.Boat().row()  # breaks",
        ),
        (
            {
                "lake/__init__.py": "class Boat: ...\nclass _Proxy(Boat):\n"
                "  def __getattr__(self, name): ...\ndef hire() -> Boat: ..."
            },
            "lake.hire().row()  # unsure\nlake.Boat().row()  # breaks",
        ),
    ],
)
def test_what_a_package_makes_as_it_runs(files, code):
    install_python("lake", files)
    holds(f"import lake\n{code}")


def test_a_value_whose_call_has_overloads_and_whose_constructor_is_unknown():
    overload = "  @overload\n  def __call__(self, depth: {}): ...\n"
    code = "from gone import Base\nclass Pump(Base):\n"
    code += overload.format("int") + overload.format("str")
    code += "  def __call__(self, depth): ...\ndef pump() -> Pump: ..."
    install_python("lake", {"lake.py": code})
    holds("import lake\nlake.pump()(1)\nlake.pump()(1, 2)  # breaks")


def test_a_finding_says_what_to_write_instead():
    code = "import sea\nsea.Pool(\n    3,\n    eco=True,\n)\nsea.Pool(3).drian(1)\nsea.ebb()\nf()"
    write(Path("src"), {"app.py": code})
    result = check()
    keyword, name, old = result.findings
    assert (keyword.at, keyword.source) == ("src/app.py:4", "eco=True,")
    assert keyword.message == "`sea.Pool` has no keyword `eco`. Did you mean `echo`?"
    assert "size, *, echo=False" in keyword.signature
    assert name.message == "`sea.Pool.drian` does not exist. Did you mean `drain`?"
    assert old.message == "`sea.ebb` is deprecated. Since version 2.0: Use fill."
    read = [query(content_id=each.content_id).documents[0].name for each in result.findings]
    assert read == ["sea.Pool", "sea.Pool", "sea.ebb"]
    assert (result.files, result.calls_checked, result.calls_unchecked) == (1, 3, 2)


def test_the_command_line():
    write(Path("src"), {"a.py": "import sea\nsea.wade(old=1)\nsea.ebb()"})
    shown = cli("check").stdout
    assert "src/a.py:3: deprecated: " in shown and "0 breaks, 1 deprecated and 1 unsure" in shown
    assert "a.py:2" not in shown and "src/a.py:2: unsure" in cli("check", "--unsure").stdout
    write(Path("src"), {"b.py": "import sea\nsea.flood()"})
    assert cli("check", status=3).stdout.startswith("src/b.py:2: breaks: `sea.flood` does not")
    assert cli_json("check", "src/a.py", "src/b.py", status=3)["totals"]["breaks"] == 1
    assert "Only the first 1" in cli("check", "--results-max", 1, status=3).stdout
    assert "snippet:2: breaks" in cli("check", "-", input=b"import sea\nsea.x", status=3).stdout


def test_a_snippet_may_stand_for_a_file_of_the_project():
    write(Path("app"), {"base.py": "import sea\nnet = sea.Net()"})
    result = check("app/new.py", code="    from .base import net\n    net.cast()")
    assert [each.at for each in result.findings] == ["app/new.py:2"]
    assert not Path("app/new.py").exists()


def test_other_files_bear_on_the_one_that_is_checked():
    write(Path.cwd(), {"pyproject.toml": "", "patch.py": "import sea\nsea.Net.cast = print"})
    holds("import sea\nsea.Net().cast()\nsea.Net().throw()  # breaks")


def test_the_projects_own_module_hides_a_package():
    write(Path.cwd(), {"pyproject.toml": "", "sea/__init__.py": "def flood(): ..."})
    holds("import sea, sea._compiled\nsea.flood()")


def test_each_part_of_a_repository_has_its_own_environment():
    install_python("sea", {"sea/__init__.py": "def flood(): ..."}, environment="new/.venv")
    write(Path.cwd(), dict.fromkeys(["old/a.py", "new/a.py"], "import sea\nsea.flood()"))
    assert [each.at for each in check().findings] == ["old/a.py:2"]


def test_against_a_release_and_what_it_requires(index):
    lazy = "from net import Mesh\nNAMES = {'fill': 1}\ndef __getattr__(name): return NAMES[name]"
    index.add_wheel("sea", {"sea/__init__.py": lazy}, "2.0", "Requires-Dist: net>=2\n")
    index.add_wheel("net", {"net/__init__.py": "def Mesh(size): ..."}, "2.0")
    install_python("net", {"net/__init__.py": "def Mesh(): ..."})
    holds(
        """
        import sea
        sea.connect("x")  # breaks
        sea.fill(1)  # unsure
        sea.never_there  # unsure
        sea.Mesh(1)
        sea.Mesh()  # breaks
        """,
        against="pypi:sea@2.0",
    )
    result = check("app.py", against=["pypi:sea@2.0"])
    assert result.against == ("pypi:sea@2.0", "pypi:net@2.0")
    assert query(content_id=result.findings[-1].content_id).documents[0].name == "net.Mesh"


def test_a_requirement_that_cannot_be_had_is_not_judged_by_the_old_copy(index):
    index.add_wheel("sea", {"sea/__init__.py": "from net import Mesh"}, "2", "Requires-Dist: net>1")
    install_python("net", {"net/__init__.py": "def Mesh(): ..."})
    result = check(code="import sea\nsea.Mesh(1)", against="pypi:sea@2")
    assert not result.findings and "requires net" in result.warnings[0].message


def test_it_says_what_was_not_checked(index):
    index.add_wheel("lake", {"lake/__init__.py": ""})
    files = {"a.py": "import missing", "b.py": "import sea\ndef f(:\nsea.flood()", "c.ipynb": "{}"}
    write(Path.cwd(), files)
    result = check(against="pypi:lake")
    said = " ".join(each.message for each in result.warnings)
    assert set(codes(result)) == {"not-installed", "unchecked-code"}
    assert all(word in said for word in ("missing", "b.py", "c.ipynb", "pypi:lake"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_code_as_people_save_it(encoding):
    write(Path.cwd(), {"app.py": "import sea\r\n# marée\r\nsea.flood()\r\n".encode(encoding)})
    assert [(e.at, e.source) for e in check("app.py").findings] == [("app.py:3", "sea.flood()")]


@pytest.mark.parametrize("fence", ["```python", "```", "  ~~~py"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_snippet_may_come_in_a_fence(fence, newline):
    lines = ["", fence, "  import sea", "", "  sea.flood()", fence.rstrip("python"), ""]
    result = check(code=newline.join(lines))
    assert findings(result) == {5: "breaks"} and codes(result) == []


def test_no_file_is_passed_over_in_silence_for_its_name():
    code = "import sea\nsea.flood()\n"
    files = {"src/tide.min.max/a.py": code, "src/b.min.js": "f();" * 2000, "manage": code}
    write(Path.cwd(), files)
    result = check(["src", "manage"])
    assert [each.at for each in result.findings] == ["src/tide.min.max/a.py:2"]
    minified, script = (each.message for each in result.warnings)
    assert "src/b.min.js" in minified and "manage" in script
    assert check(Path("src")).findings == result.findings


@pytest.mark.parametrize("mark", ["pyvenv.cfg", "conda-meta/history"])
def test_an_environment_in_the_project_is_not_its_code(mark):
    code = "import sea\nsea.flood()\n"
    patch = "import sea\nsea.flood = print\nsea.gone()\n"
    write(Path.cwd(), {"app.py": code, f"tools/{mark}": "", "tools/bin/script.py": patch})
    write(Path("part"), {"app.py": code, mark: "", "pyproject.toml": ""})
    assert {each.at for each in check().findings} == {"app.py:2", "part/app.py:2"}


@pytest.mark.parametrize("code", ["sea.", "(sea.)", "from sea import (,)", "sea.Pool(=1)", "from"])
def test_unfinished_code_gets_a_warning(code):
    assert codes(check("a.py", code=f"import sea\n{code}")) == ["unchecked-code"]


def test_bad_input_is_an_error(tiny_folder):
    write(Path.cwd(), {"docs/a.go": "package a", "a.py": ""})
    for arguments, said in [
        ({"path": "nowhere"}, "does not exist"),
        ({"path": "docs"}, "no other code can be checked"),
        ({"code": " "}, "Give some code"),
        ({"code": "a", "path": "a.go"}, "no language"),
        ({"against": str(tiny_folder)}, "not the source of a package"),
    ]:
        assert re.search(said, str(failure(check, **arguments)))


def test_nothing_is_run():
    trap = "open('ran', 'w').close()\n"
    install_python("lake", {"lake/__init__.py": trap, "sitecustomize.py": trap})
    write(Path.cwd(), {"json.py": trap, "app.py": f"import lake, json, os\n{trap}os.foo"})
    assert check("app.py").totals["breaks"] == 1 and not Path("ran").exists()
