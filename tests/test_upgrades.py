"""Comparing two versions, and keeping what a project's code uses."""

import json
import shutil
from pathlib import Path

import pytest

from helpers import (
    cli,
    cli_json,
    codes,
    compare,
    definition,
    failure,
    packed_inventory,
    page,
    query,
    write,
)
from packages import install_npm, install_python


def python_versions(old, new):
    return [
        write(
            Path(side).absolute() / "sea",
            files if isinstance(files, dict) else {"__init__.py": files},
        )
        for side, files in (("old", old), ("new", new))
    ]


def npm_versions(old, new):
    return [
        install_npm("sea", {"index.d.ts": text}, home=f"{side}/node_modules")
        for side, text in (("old", old), ("new", new))
    ]


def changes(result):
    return {
        change.old.name: [f"{each.kind} {each.parameter or ''}".strip() for each in change.changes]
        for change in result.changed
    }


def uses(result):
    listed = {
        item.name: item.used_at for item in (*result.removed, *result.unlisted, *result.added)
    }
    return listed | {each.old.name: each.used_at for each in (*result.changed, *result.moved)}


def warning(result, code):
    (message,) = [each.message for each in result.warnings if each.code == code]
    return message


def test_two_sites(furo, site):
    result = compare(furo, new := site("sphinx-next"))
    assert [item.name for item in result.added] == ["tidepool.Gauge.follow"]
    assert [item.name for item in result.unlisted] == ["tidepool.Gauge.watch"]
    assert not result.removed and "left them out" in warning(result, "incomplete-inventory")
    assert [(move.old.url, move.new.url) for move in result.moved] == [
        (f"{furo}/reference.html#c.tide_open", f"{new}/api.html#c.tide_open")
    ]
    assert query(content_id=result.unlisted[0].content_id).location == furo
    deprecation, change = cli_json("compare", furo, new)["changed"]
    assert deprecation["deprecated"] == "Deprecated since version 2.0: Use metres throughout."
    assert change["changes"] == [
        {"kind": "default", "parameter": "timeout", "old": "3.0", "new": "9.0"}
    ]
    assert "default of `timeout`: `3.0` → `9.0`" in cli("compare", furo, new).stdout
    assert compare(furo, furo).render_as_json()["changed"] == []


def test_a_term_that_names_one_object_adds_its_difference(furo, site):
    new = site("sphinx-next")
    difference = cli_json("compare", furo, new, "connect")["difference"]
    assert "+tidepool.connect(station: str, *, timeout: float = 9.0" in difference["signature_diff"]
    assert difference["text_diff"].split("\n")[1:3] == [
        "-Open the gauge at a station.",
        "+Open the gauge at a post.",
    ]
    assert cli("compare", furo, new, "TideError").stdout.count("Unchanged.") == 2
    assert "Unchanged." not in cli("compare", furo, new, "connect", "--lines-max", 0).stdout
    assert "tidepool.connect" in cli("compare", furo, new, "tidepool.conect", status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(a, b=1)", "(a)", ["removed b"]),
        ("(a)", "(a, b=1)", ["added b"]),
        ("(a)", "(a, b)", ["required b"]),
        ("(a=1)", "(a)", ["required a"]),
        ("(a=(1, 2))", "(a=(1, 3))", ["default a"]),
        ("(a, b=1)", "(a, *, b=1)", ["keyword-only b"]),
        ("(a)", "(a, /)", ["positional-only a"]),
        ("(**more)", "()", ["removed **more"]),
        ("(a: Union[A, Type] = 1000)", "(a: (A | type) = 1_000)", None),
        ("(a, b)", "(b, a)", ["position a"]),
        ("(a)", "(b)", ["removed a", "required b"]),
        ("(a, /)", "(b, /)", ["renamed b"]),
        ("(a: int) -> int", "(a: str) -> str", ["type a", "returns"]),
        ("(a='x, y', *args, **kw)", '(a = "x, y", *rest, **more)', None),
        ("(a: t.Optional[t.List[str]] = None)", "(a: 'list[str] | None' = None)", None),
        ("(a, b=1)", "(a: int, b: int = ...) -> int", None),
    ],
)
def test_what_counts_as_a_change_of_signature(old, new, expected):
    result = compare(*python_versions(f"def f{old}: ...", f"def f{new}: ..."))
    assert changes(result).get("sea.f") == expected


def test_another_way_to_use_it():
    old = "def f(): ...\nclass A:\n  def g(self): ..."
    new = "async def f(): ...\nclass A:\n  @property\n  def g(self): ..."
    assert changes(compare(*python_versions(old, new))) == {
        "sea.f": ["usage"],
        "sea.A.g": ["usage"],
    }


def test_what_one_overload_still_allows_has_not_changed():
    new = "@overload\ndef f(*, a=2): ...\n@overload\ndef f(a=1): ...\ndef f(a=1): ..."
    assert not compare(*python_versions("def f(a=1): ...", new)).changed


def test_what_became_deprecated_comes_with_its_advice():
    old = "".join(f"def {name}(x=0): ...\n" for name in "abcde") + "class Old: ..."
    new = '''
@deprecated("Use z.")
def a(x=0): ...
def b(x=0):
    """.. deprecated:: 2.0 Use y."""
def c(x=0):
    warnings.warn("c is deprecated. " "Use w.", DeprecationWarning, stacklevel=2)
def d(x=0):
    if not x:
        return
    warnings.warn("Passing x is deprecated.", DeprecationWarning)
def e(x=0): ...
def __getattr__(name):
    if name == "Old":
        warnings.warn(f"{name!r} is deprecated. Use New.", DeprecationWarning)
        return _Old
'''
    result = compare(*python_versions(old, new))
    assert {change.old.name: change.deprecated for change in result.changed} == {
        "sea.a": "Deprecated: Use z.",
        "sea.b": "Deprecated since version 2.0: Use y.",
        "sea.c": "Deprecated: c is deprecated. Use w.",
        "sea.Old": "Deprecated: Old is deprecated. Use New.",
    }
    assert not result.removed and not compare(*python_versions(new, new + "\n")).changed


def test_a_deprecated_parameter():
    text = 'def f(x=0):\n    """Do.\n\n    :param x: How far.{}\n    """'
    result = compare(*python_versions(text.format(""), text.format("\n        Deprecated: use y.")))
    ((change,),) = [each.changes for each in result.changed]
    assert (change.kind, change.parameter, change.new) == ("deprecated", "x", "Deprecated: use y.")


def test_a_parameter_that_warns_when_it_is_given():
    new = "def f(x=None):\n  if x is not None:\n    warn('x is deprecated.', DeprecationWarning)"
    assert changes(compare(*python_versions("def f(x=None): ...", new))) == {
        "sea.f": ["deprecated x"]
    }


def test_a_name_that_the_package_took_from_another_is_missed():
    result = compare(
        *python_versions("from lake import Markup\nfrom os import path\nA = 1", "A = 1")
    )
    assert [item.name for item in result.removed] == ["sea.Markup"]


def test_only_public_names_count_and_each_once():
    old = {
        "__init__.py": "from .core import Gauge, gone",
        "core.py": "T = TypeVar('T')\ndef gone(): ...\nclass _Hidden: ...\nclass Gauge:\n"
        "  def __init__(self, a): ...\n  def read(self): ...\n  def _tune(self):\n    'Tunes.'",
        "_inner.py": "def helper(): ...",
    }
    new = {
        "__init__.py": "from .core import Gauge",
        "core.py": "class _Base:\n  def read(self): ...\n"
        "class Gauge(_Base):\n  def __init__(self): ...",
    }
    result = compare(*python_versions(old, new))
    assert [item.name for item in result.removed] == ["sea.gone"]
    assert changes(result) == {"sea.Gauge": ["removed a"]}
    assert result.totals == {"added": 0, "removed": 1, "unlisted": 0, "moved": 0, "changed": 1}


@pytest.mark.parametrize(
    "new",
    [
        "from lake import Fault",
        "from lake import *",
        "def __getattr__(name): ...",
        "import lake\nclass Fault(lake.Fault): ...",
    ],
)
def test_what_the_new_source_does_not_show_is_not_called_removed(new):
    files = ({"__init__.py": "", "a.py": text} for text in ("class Fault:\n def why(): ...", new))
    result = compare(*python_versions(*files))
    assert not result.removed and "sea.a.Fault" in warning(result, "incomplete-inventory")


def test_a_member_of_a_nested_base_is_still_there():
    old = "class A:\n class Inner:\n  def f(self): ..."
    new = "class B:\n class Inner:\n  def f(self): ...\nclass A:\n class Inner(B.Inner): ..."
    files = ({"__init__.py": "from .a import *", "a.py": text} for text in (old, new))
    result = compare(*python_versions(*files))
    assert not result.removed and not result.warnings


def test_members_that_only_their_types_page_has(built, tmp_path):
    old = built("rustdoc")
    new = shutil.copytree(old, tmp_path / "new")
    file = new / "tide_pool/struct.Gauge.html"
    file.write_bytes(file.read_bytes().replace(b"method.new", b"method.make"))
    assert "tide_pool::Gauge::new" in [item.name for item in compare(old, new).removed]


def test_an_installed_package_against_one_from_the_index(index):
    install_python("sea", {"sea.py": "def dive(depth=1): ..."})
    index.add_wheel("sea", {"sea.py": "def dive(depth=2): ..."}, "2.0")
    assert changes(compare("installed:sea", "pypi:sea@2.0")) == {"sea.dive": ["default depth"]}


def test_typescript_names_no_argument():
    old = "export function a(x: string): void\nexport function b(x: string, y?: number): void"
    new = (
        "export function a(text: string): void\n"
        "/** @deprecated Use `a`. */ export function b(x: string, y: number): void"
    )
    result = compare(*npm_versions(old, new))
    assert changes(result) == {"b": ["required y"], "a": ["renamed text"]}
    assert result.changed[0].deprecated == "Deprecated: Use `a`."


def test_an_operations_parameters(tmp_path):
    def api(key, **parameters):
        listed = [{"name": name, "in": "query", **more} for name, more in parameters.items()]
        listed.append({"name": key, "in": "path", "required": True})
        paths = {f"/pets/{{{key}}}": {"get": {"operationId": "get", "parameters": listed}}}
        text = json.dumps({"openapi": "3.1.0", "paths": paths})
        return write(tmp_path, {f"{key}.json": text}) / f"{key}.json"

    old = api("id", page={}, owner={}, limit={"schema": {"default": 20, "enum": [20, 50]}})
    new = api("pet", at={}, owner={"required": True}, limit={"schema": {"default": 50}})
    result = compare(old, new)
    assert not result.moved and changes(result)["get"][:6] == [
        "removed page",
        "required owner",
        "default limit",
        "added at",
        "type limit",
        "renamed pet",
    ]


def test_it_says_when_it_saw_no_signatures(tmp_path):
    old, new = (write(tmp_path / name, {"a.md": f"# Tides\n\n## {name}\n\nText."}) for name in "xy")
    result = compare(old, new)
    assert (result.removed[0].name, codes(result)) == ("x", ["no-signatures"])


def test_a_live_site_is_not_crawled(serve, tmp_path):
    def site(name, parameters):
        pages = {
            f"{n}.html": page(definition(f"sea.f{n}", "Text.").replace("()", parameters))
            for n in range(30)
        }
        lines = (f"sea.f{n} py:function 1 {n}.html#$ -" for n in range(30))
        files = pages | {
            "index.html": page("<h1>Sea</h1>"),
            "objects.inv": packed_inventory(*lines),
        }
        return write(tmp_path / name, files)

    old, new = site("a", "(x)"), serve(site("b", "()"))
    result = compare(old, new.url)
    assert result.totals["changed"] == 20 and len(new.requests) <= 24
    assert "Only 20 of the 30" in warning(result, "partial-comparison")
    write(Path.cwd(), {"app.py": "from sea import f9\nf9(1)"})
    assert uses(compare(old, new.url, used_in="app.py")) == {"sea.f9": ("app.py:2",)}
    cli("index", new.url)
    assert compare(old, new.url).totals["changed"] == 30


OLD = """
class Result:
    def text(self): ...
class Runner:
    def __init__(self, mix=True): ...
    def run(self) -> "Result": ...
    def stop(self): ...
class Heir(Runner): ...
def size(): ...
def unused(): ...
"""
NEW = """
class Result: ...
class Runner:
    def __init__(self): ...
    def run(self) -> "Result": ...
class Heir(Runner): ...
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import sea as s\ns.size()", {"sea.size": [2]}),
        ("from sea import size as n\n\nn()", {"sea.size": [1, 3]}),
        ("from sea import *\nsize()", {"sea.size": [2]}),
        ("from sea import Runner\nRunner()", {"sea.Runner": [2]}),
        ("import sea\nsea.Heir()", {"sea.Runner": [2]}),
        (
            "import sea\ndef f(r: 'sea.Heir | None'):\n  (r.run()\n  .text())",
            {"sea.Result.text": [4]},
        ),
        ("import sea\nclass A(sea.Result):\n  def text(self): ...", {"sea.Result.text": [3]}),
        ("import sea\nclass A(sea.Result):\n  def f(self): self.text()", {"sea.Result.text": [3]}),
        (
            "import sea\nclass A:\n  def f(self): self.r.text()\n"
            "  def g(self): self.r = sea.Result()",
            {"sea.Result.text": [3]},
        ),
        ("import sea\nwith sea.Result() as r: r.text()", {"sea.Result.text": [2]}),
        ("import sea\ndef f(sea): sea.size()\n'sea.size()'  # sea.size()", {}),
        ("try: import sea\nexcept OSError: sea = None\ndef f(): sea.size()", {"sea.size": [3]}),
        ("import sea\n[sea for sea in ()]\nsea.size()", {"sea.size": [3]}),
        ("def f():\n  global sea\n  import sea\ndef g(): sea.size()", {"sea.size": [4]}),
        ("from sea import size\nfrom lake import size\nsize()", {"sea.size": [1]}),
        ("import sea\nif a: r = sea.Result()\nelse:\n  r = 3\n  r.text()", {}),
        ("import sea\nr = sea.Result()\nr = 3\nr.text()", {}),
        ("import sea\n[sea.size() for sea in ()]", {}),
        ("from lake import size\nimport seal\nsize(), seal.size()", {}),
        ("import sea\ntype A[T] = list[T]\nsea.size()", {"sea.size": [3]}),
    ],
)
def test_python_code_is_followed(code, expected):
    write(Path.cwd(), {"src/app.py": code})
    found = uses(compare(*python_versions(OLD, NEW), used_in="src"))
    assert found == {name: tuple(f"src/app.py:{n}" for n in at) for name, at in expected.items()}


def test_names_are_followed_through_the_projects_own_modules():
    files = {
        "src/app/base.py": "from sea import Result\nclass Mine(Result): ...",
        "src/app/a.py": "from .base import Mine\nMine().text()",
        "src/app/b.py": "from app import base\nbase.Mine.text",
        "src/.venv/c.py": "import sea\nsea.size()",
    }
    write(Path.cwd(), files)
    found = uses(compare(*python_versions(OLD, NEW), used_in="src"))
    assert found == {"sea.Result.text": ("src/app/a.py:2", "src/app/b.py:2")}


OLD_TYPES = """
export declare class Text { min(n: number): this; email(): Text; static create(): Text }
export declare function text(): Text;
export declare const word: typeof Text.create;
export declare function load(): Promise<Text>;
export default function size(): number;
"""
NEW_TYPES = OLD_TYPES.replace("email(): Text;", "").replace("size()", "size(of: string)")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import { text as t } from 'sea'\nt()\n.min(1)\n.email()", {"Text.email": [4]}),
        ("import * as sea from 'sea'\nconst a = <b>{sea.word().email()}</b>", {"Text.email": [2]}),
        ("import n from 'sea'\nn()", {"size": [2]}),
        ("const { Text } = require('sea')\nnew Text().email()", {"Text.email": [2]}),
        ("const t = await (await import('sea')).load()\nt.email()", {"Text.email": [2]}),
        ("import type { Text } from 'sea'\nconst f = (t: Text) => t.email()", {"Text.email": [2]}),
        (
            "import { Text } from 'sea'\nclass A extends Text {\nf() { this.email() } }",
            {"Text.email": [3]},
        ),
        ("let s\ns = require('sea')\ns.text().email()", {"Text.email": [3]}),
        ("import('sea').then(({ text }) => text().email())", {"Text.email": [1]}),
        ("const { sea } = require('./old')\nsea.text().email()", {"Text.email": [2]}),
        ("import { shared } from './own'\nshared.email()", {"Text.email": [2]}),
        ("import { made } from './own.js'\nmade().email()", {"Text.email": [2]}),
        ("import { text } from 'sea'\nfunction f(text) { text().email() }", {}),
        ("import { text } from 'lake'\ntext().email()", {}),
    ],
)
def test_typescript_code_is_followed(code, expected):
    own = "import { text } from 'sea'\nexport const shared = text()\n"
    own += "export { text as made } from 'sea'"
    write(Path.cwd(), {"web/app.tsx": code, "web/own/index.ts": own})
    write(Path.cwd(), {"web/old.cjs": "module.exports = { sea: require('sea') }"})
    found = uses(compare(*npm_versions(OLD_TYPES, NEW_TYPES), used_in="web"))
    assert found == {name: tuple(f"web/app.tsx:{n}" for n in at) for name, at in expected.items()}


def test_types_from_a_package_of_their_own():
    sides = (
        install_npm("@types/sea", {"index.d.ts": text}, home=f"{side}/node_modules")
        for side, text in (("old", OLD_TYPES), ("new", NEW_TYPES))
    )
    write(Path.cwd(), {"a.js": "require('sea').text().email()"})
    assert uses(compare(*sides, used_in="a.js")) == {"Text.email": ("a.js:1",)}


def test_it_says_what_it_cannot_see():
    files = {"a.py": "import sea\ndef f(runner):\n  runner.stop()", "b.py": "def broken(:"}
    write(Path("src"), files | {"c.py": "from sea import _stack", "d.ipynb": "{}"})
    result = compare(*python_versions(OLD, NEW), used_in="src")
    message = warning(result, "unseen-uses")
    assert not uses(result) and "methods on values of unknown type" in message
    assert ".stop at src/a.py:3 (as in sea.Runner.stop)" in message and "src/b.py" in message
    assert "sea._stack (src/c.py:1)" in message and "src/d.ipynb" in message
    assert codes(result) == ["unseen-uses"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_code_as_people_save_it(encoding):
    write(Path.cwd(), {"app.py": "import sea\r\n# marée\r\nsea.size()\r\n".encode(encoding)})
    assert uses(compare(*python_versions(OLD, NEW), used_in="app.py")) == {
        "sea.size": ("app.py:3",)
    }


def test_a_path_without_code_is_an_error(tmp_path):
    sides = python_versions(OLD, NEW)
    write(Path("web"), {"a.ts": ""})
    assert "does not exist" in str(failure(compare, *sides, used_in="nowhere"))
    assert "holds no Python file" in str(failure(compare, *sides, used_in="web"))
    notes = write(tmp_path / "notes", {"a.md": "# Tides"})
    assert "no names of Python" in str(failure(compare, notes, notes, used_in="web"))


def test_what_breaks_comes_first_and_what_is_harmless_is_counted():
    old = "def a(x, y=1): ...\ndef b(x: int): ...\nclass C:\n def __init__(self, x, y=1): ..."
    new = "def a(x): ...\ndef b(x: str, y=1): ...\nclass C:\n def __init__(self, x): ...\nd = 1"
    code = "import sea\nsea.a(1), sea.b(1), sea.d\nsea.C(1)\nsea.C(1, y=2)\n"
    code += "class D(sea.C):\n def __init__(self): super().__init__(1, 2)"
    write(Path.cwd(), {"app.py": code})
    result = compare(*(sides := python_versions(old, new)), used_in="app.py")
    broken = [(each.old.name, each.breaks_at) for each in result.changed]
    assert broken == [("sea.C", ("app.py:4", "app.py:6")), ("sea.a", ())]
    assert (result.added, result.totals["added"], result.totals["harmless"]) == ((), 1, 1)
    assert "breaks at app.py:4" in (shown := result.render_as_markdown())
    assert "Not listed: 2" in shown
    assert changes(compare(*sides, "sea.b", used_in="app.py")) == {"sea.b": ["added y", "type x"]}


def test_a_constructor_in_a_base_and_a_method_that_needs_an_instance():
    start, kinds = "def __init__(self, size=1): ...", "class A:\n {}\nclass B(A):\n {}\n"
    static, plain = " @staticmethod\n def {}(x): ...\n", " def {}(self, x): ...\n"
    old = kinds.format("pass", start) + static.format("f") + plain.format("g")
    new = kinds.format(start, "pass") + plain.format("f") + static.format("g")
    assert changes(compare(*python_versions(old, new)))["sea.B.f"] == ["usage"]
    assert not changes(compare(*python_versions(old, new))).keys() & {"sea.B", "sea.B.g"}


def test_how_typescript_offers_a_name_and_what_its_options_need():
    old = """
        export default function open(options: Options): void;
        export interface Options { depth?: number }
        export interface Tool { use(): void }
        declare class Basin { static fill(): void; drain(): void }
        export { Basin }
        """
    new = """
        export declare function open(options: Options): void;
        export interface Options { depth: number; size?: number }
        export interface Tool { use(): void; clean(): void }
        declare class Basin { fill(): void; drain(): void }
        export { type Basin }
        """
    sides = npm_versions(old, new)
    assert changes(compare(*sides)) == {
        "Options": ["required depth"],
        "open": ["usage"],
        "Basin": ["usage"],
        "Basin.fill": ["usage"],
    }
    old, new = (text.replace("default", "declare") for text in (old, new))
    write(Path.cwd(), {"a.ts": "import { open } from 'sea'\nopen({ depth: 1 })\nopen({})"})
    (change,) = compare(*npm_versions(old, new), used_in="a.ts").changed
    assert (change.old.name, change.breaks_at) == ("Options", ("a.ts:3",))


def test_places_security_and_values_of_an_http_api(tmp_path):
    def api(side, place, values, **needs):
        parameters = [{"name": "station", "in": place}]
        paths = {f"/{n}": {"get": {"operationId": n, "security": s}} for n, s in needs.items()}
        paths["/tides"] = {"get": {"operationId": "tides", "parameters": parameters}}
        schemes = {"key": {"type": "apiKey", "in": "header", "name": "K"}, "o": {"type": "oauth2"}}
        mapping = dict.fromkeys(values, "#/components/schemas/Tide")
        schemas = {
            "Tide": {"type": "string", "enum": values},
            "Kind": {"discriminator": {"propertyName": "kind", "mapping": mapping}},
        }
        parts = {"securitySchemes": schemes, "schemas": schemas}
        text = json.dumps({"openapi": "3.0.3", "paths": paths, "components": parts})
        return write(tmp_path / side, {"openapi.json": text}) / "openapi.json"

    key, read, admin = {"key": []}, {"o": ["read"]}, {"o": ["read", "admin"]}
    old = api("1", "query", ["ebb", "flow"], a=[], b=[read], c=[key], d=[admin])
    new = api("2", "header", ["ebb"], a=[key], b=[admin], c=[key, read], d=[read])
    assert changes(compare(old, new)) == {
        "a": ["security"],
        "b": ["security"],
        "tides": ["place station"],
        "Tide": ["type"],
        "Kind": ["type"],
    }
