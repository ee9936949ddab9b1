"""A Python package, read from its own files."""

from pathlib import Path

import pytest

from docpeek import DocpeekError
from docpeek.model.query import Query
from docpeek_processors.languages.python.parsing import parse_lazily
from helpers import check, cli, codes, extract, inventory, names, query, write
from packages import install_python

HARBOUR = {
    "harbour/__init__.py": "raise SystemExit('docpeek imported a package')\n",
    "harbour/requests.py": 'class Request:\n  """What a boat asks for."""\n  def json(self): ...',
    "harbour/apps.py": 'class Base:\n    def add_buoy(self, kind):\n        """Mark a rock."""',
    "harbour/codes.py": "CALM = 200\n",
}
QUAY = {
    "quay/__init__.py": """
from harbour import codes as codes
from harbour.requests import Request as Request
from ._app import Quay
from .frames import Frame, Series
from .params import Berth
__all__ = ["Quay", "Request", "Frame", "Series", "Berth", "codes"]
""",
    "quay/_app.py": '''
from harbour.apps import Base
from typing_extensions import deprecated
class Quay(Base):
    """Where boats tie up."""
    @deprecated("Use lifespan " "instead.")
    def on_tide(self): ...
    def moor(self, boat):
        if not boat:
            raise LookupError(f"The vessel {boat!r} is adrift and cannot be tied up")
''',
    "quay/v1/__init__.py": 'class Quay:\n    """Where boats tie up."""\n    def moor(self): ...',
    "quay/frames.py": """
from ._words import WordNameSpace, WordMethods, Accessor
class Frame:
    @property
    def str(self) -> "WordNameSpace": ...
class Series:
    str = Accessor("str", WordMethods)
""",
    "quay/_words.py": '''
class Accessor:
    def __get__(self, value, owner): ...
class WordNameSpace:
    def __init__(self, frame): ...
    def to_date(self):
        """Read a day."""
class WordMethods:
    def __init__(self, series): ...
    def contains(self, word):
        """Look for a word."""
''',
    "quay/params.py": '''
from typing import Annotated
def Berth(
    depth: Annotated[float, Doc("""
        How much water lies under the keel.
        """)] = 2.0,  # metres
    old: Annotated[bool, deprecated("Use depth.")] = False,
): ...
''',
    "quay/modern.py": '''
type Chart[T] = dict[str, T]
def steer[T = int](course: T) -> T:
    """Hold a course."""
    return t"{course}"
''',
    "quay/plugins/lights/beacon.py": 'def flash():\n    """Blink twice."""',
    "quay/.agents/skills/quay/SKILL.md": "# Fenders\n\nHang them before you come alongside.",
}
README = "Description-Content-Type: text/markdown\n\n# Quay\n\n## Dredging\n\nSilt builds up."


@pytest.fixture
def packages():
    install_python("harbour", HARBOUR)
    return install_python("quay", QUAY, metadata=README)


@pytest.mark.parametrize(
    ("term", "name", "text"),
    [
        ("quay.Request", "quay.Request", "What a boat asks for."),
        ("Quay.add_buoy", "quay.Quay.add_buoy", "Mark a rock."),
        ("qy.Frame.str.to_date", "quay.Frame.str.to_date", "Read a day."),
        ("Series.str.contains", "quay.Series.str.contains", "Look for a word."),
        ("Quay", "quay.Quay", "Where boats tie up."),
        ("where boats tie up", "quay.Quay", "Where boats tie up."),
        ("steer", "quay.modern.steer", "Hold a course."),
        ("blink twice", "quay.plugins.lights.beacon.flash", "Blink twice."),
        ("come alongside", "Fenders", "Hang them before you come alongside."),
        ("silt", "Dredging", "Silt builds up."),
        ("water under the keel", "quay.Berth", "How much water lies under the keel."),
        (
            "LookupError: The vessel 'Gull' is adrift and cannot be tied up",
            "quay.Quay.moor",
            "is adrift and cannot be tied up",
        ),
    ],
)
def test_what_users_ask_is_answered_first_and_its_id_leads_back(packages, term, name, text):
    result = query("installed:quay", term)
    whole = query(content_id=result.documents[0].content_id).documents[0]
    assert (names(result)[0], codes(result)) == (name, [])
    assert text in whole.content


@pytest.mark.parametrize("is_indexed", [False, True])
def test_names_from_other_distributions_are_confirmed(packages, is_indexed):
    if is_indexed:
        cli("index", "installed:quay")
    real = "Request Request.json Quay.add_buoy codes.CALM Frame.str.to_date modern.Chart".split()
    wanted = [f"quay.{name}" for name in [*real, "Quay.sink", "Request.xml"]]
    checks = inventory("installed:quay", wanted, match_mode="exact").checks
    assert [check.exists for check in checks] == [True] * len(real) + [False, False]


def test_shipped_markdown_is_read_where_the_environment_is_a_link(tmp_path):
    guide = {"quay/docs/tides.md": "# Tides\n\nThe water rises twice a day."}
    install_python("quay", QUAY | guide, environment=tmp_path / ".environments/quay")
    Path(".venv").symlink_to(tmp_path / ".environments/quay")
    for term, name in ("come alongside", "Fenders"), ("water rises twice", "Tides"):
        found = query("installed:quay", term).documents[0]
        assert found.name == query(content_id=found.content_id).documents[0].name == name


BUOYS = """
class Bell:
    def ring(self): ...
    ring.__doc__ = "Sound it in fog."
class Light:
    def flash(self): ...
    flash.__doc__ = "Show it at night."
"""


def test_each_class_of_a_dependency_has_the_texts_that_its_body_attaches():
    install_python("buoys", {"buoys.py": BUOYS})
    code = 'from buoys import Bell, Light\n__all__ = ["Bell", "Light"]'
    install_python("marks", {"marks/__init__.py": code})
    cli("index", "installed:marks")
    assert "Sound it in fog." in extract("installed:marks", "marks.Bell.ring").content
    assert "Show it at night." in extract("installed:marks", "marks.Light.flash").content


def test_a_definition_that_the_deadline_interrupts_is_read_when_next_asked_for():
    members = parse_lazily("buoys", BUOYS, None, False).symbol.members
    with Query(0).computing("buoys", -1), pytest.raises(DocpeekError):
        members["Bell"]
    assert list(members["Bell"].members) == ["ring"]


def test_only_an_import_hook_adds_folders_to_the_environment(tmp_path):
    write(tmp_path / "elsewhere", {"ghost/__init__.py": "def haunt(): ..."})
    table = f"MAPPING = {{'ghost': '{tmp_path}/elsewhere/ghost'}}"
    install_python("tables", {"tables.py": table})
    write(Path(), {"app.py": "import ghost\nghost.vanish()\n"})
    assert not check("app.py").findings
    install_python("ghost", {"__editable___ghost_finder.py": table})
    assert [each.at for each in check("app.py").findings] == ["app.py:2"]


def test_a_base_that_is_not_installed_leaves_its_heirs_members_open():
    install_python("quay", QUAY)
    checks = inventory("installed:quay", ["quay.Request", "quay.Quay.add_buoy"], match_mode="exact")
    assert [check.exists for check in checks.checks] == [True, None]


def test_a_member_is_extracted_by_the_name_where_it_is_defined_too(packages):
    assert extract("installed:quay", "quay._app.Quay.moor").signature == "def moor(self, boat)"


def test_deprecations_and_parameter_texts(packages):
    assert extract("installed:quay", "quay.Quay.on_tide").deprecated == (
        "Deprecated: Use lifespan instead."
    )
    berth = extract("installed:quay", "quay.Berth")
    assert berth.signature == "def Berth(depth: float = 2.0, old: bool = False)"
    assert berth.deprecated is None
    assert berth.content.split("\n")[2:] == [
        "- `depth`: How much water lies under the keel.",
        "- `old`: Deprecated: Use depth.",
    ]


def test_a_box_in_a_docstring_is_no_code():
    install_python(
        "kit", {"kit.py": 'def f():\n    """!!! tip "Mind"\n        Go slow.\n\n    Go."""'}
    )
    assert extract("installed:kit", "kit.f").content == "**Mind**\n\nGo slow.\n\nGo."


def test_a_name_reads_only_the_modules_on_its_way(packages):
    write(packages, {"quay/huge.py": b"#" * 26_000_000})  # past the limit for one page
    assert names(query("installed:quay", "quay.Berth"))[0] == "quay.Berth"
    assert "page size" in cli("query-content", "installed:quay", "boats tie up", status=1).stderr


@pytest.mark.parametrize("folder", ["quay", "quay/plugins"])
def test_a_packages_folder_is_read_the_same_way(packages, folder):
    result = query(packages / folder, "blink twice")
    assert (result.sites[0].processor, names(result)[0]) == (
        "installed",
        "quay.plugins.lights.beacon.flash",
    )


def test_a_change_in_another_distribution_is_seen(packages):
    assert "rock" in extract("installed:quay", "quay.Quay.add_buoy").content
    write(packages, {"harbour/apps.py": HARBOUR["harbour/apps.py"].replace("rock", "wreck")})
    assert "wreck" in extract("installed:quay", "quay.Quay.add_buoy").content


@pytest.mark.parametrize(
    "saved",
    [
        'def höhe():\r\n    """Größe."""\r\n'.encode("utf-8-sig"),
        '# coding: latin-1\ndef höhe():\r\t"""Größe."""'.encode("latin-1"),
    ],
)
def test_source_as_people_save_it(saved):
    install_python("kit", {"kit.py": saved})
    assert extract("installed:kit", "kit.höhe").content == "Größe."


ODDITIES = {
    "odd/__init__.py": """
import sys, typing
from . import plot as pt
if typing.TYPE_CHECKING:
    from .client import Client, ask
else:
    sys.modules[__name__] = Lazy()
if __name__ == "__main__":
    demo = 1
""",
    "odd/__init__.pyi": "import odd as od\nfrom .plot import Hidden",
    "odd/plot.py": "def draw(): ...\nclass Hidden: ...",
    "odd/client.py": '''
class Chat:
    def create(self): ...
class Client:
    chat: Chat
class Ask:
    def __call__(self, question):
        """Put a question."""
ask = Ask()
''',
    "odd/test/__init__.py": "__all__ = ['pretend']\ndef pretend(): ...",
    "odd/tests/test_all.py": "def pretend_more(): ...",
}


def test_less_usual_modules():
    install_python("odd", ODDITIES)
    for term, name in [
        ("client.chat.create", "odd.Client.chat.create"),
        ("od.ask", "odd.ask"),
        ("pt.draw", "odd.plot.draw"),
    ]:
        assert names(query("installed:odd", term))[0] == name
    assert extract("installed:odd", "odd.ask").content == "Put a question."
    assert names(inventory("installed:odd", "pretend", match_mode="pattern")) == [
        "odd.test.pretend"
    ]
    checks = inventory("installed:odd", ["odd.od", "odd.Hidden", "odd.demo"], match_mode="exact")
    assert [check.exists for check in checks.checks] == [None] * 3
