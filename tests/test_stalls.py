"""Garbled source, loops of links and large projects: each ends, and says what it left out."""

from pathlib import Path

import pytest

from helpers import cli, codes, compare, failure, inventory, names, query, write
from packages import install_npm, install_python

# Parsing these takes quadratic time: over five minutes, where two seconds are allowed, so no
# machine gets through them. In the first, the parser's chunks end inside a wide space.
HOPELESS = {
    "ts": "export class Pump { prime(a" + "?:\u3000" * 20_000 + "b): void }",
    "py": "def prime():\n" + "\\\n" * 200_000 + ")",
}
GARBLED = {
    "hopeless": HOPELESS,
    "cut short": {"ts": "export class Pump { prime(", "py": "class Pump:\n  def prime(self, a"},
    "left open": {
        "ts": "export declare function a(b: string;\nexport declare function prime(): void;",
        "py": "a = f(1\ndef prime(): ...\n",
    },
    "in conflict": {
        "ts": "<<<<<<< HEAD\nexport declare function prime(): void;\n=======\n",
        "py": "<<<<<<< HEAD\ndef prime(): ...\n=======\n",
    },
}


def install(language, pumps, version="1.0"):
    """A package with one sound file, which takes everything from `pumps`."""
    if language == "py":
        files = {"sea/__init__.py": "from .pumps import *\ndef drain(): ...", "sea/pumps.py": pumps}
        return install_python("sea", files, environment=f"env{version}") / "sea"
    index = 'export declare function drain(): void;\nexport * from "./pumps";'
    files = {"index.d.ts": index, "pumps.d.ts": pumps}
    return install_npm("sea", files, home=f"v{version}/node_modules")


def existing(location, *wanted):
    return [each.exists for each in inventory(location, list(wanted), match_mode="exact").checks]


@pytest.mark.parametrize("language", ["ts", "py"])
@pytest.mark.parametrize("flaw", GARBLED)
def test_a_garbled_file_is_named_and_nothing_is_denied(language, flaw):
    package = install(language, GARBLED[flaw][language])
    result = query(package, "drain it")
    assert names(result)[0].endswith("drain") and result.sites[0].coverage == "partial"
    assert any("pumps" in warning.message for warning in result.warnings)
    assert existing(package, "sea.drain", "sea.explode") == [True, None]
    assert "pumps" in cli("index", package).stderr
    assert existing(package, "sea.drain", "sea.explode") == [True, None]


def test_syntax_that_only_the_grammar_lacks_costs_no_denial():
    package = install("ts", "export declare class Pump {\n  using(using: string): this;\n}")
    assert existing(package, "sea.explode") == [False]


def compared_in(language, files):
    """A project's uses of `drain`, which the new version lacks, and what was not seen."""
    old, new = (install(language, "export {}" * (language == "ts"), version) for version in "12")
    write(new, {"index.d.ts": "export const a: 1;"} if language == "ts" else {"__init__.py": "a=1"})
    result = compare(old, new, used_in=str(write(Path("src"), files)))
    (removed,) = result.render_as_json()["removed"]
    return set(removed["used_at"]), result.warnings[codes(result).index("unseen-uses")].message


@pytest.mark.parametrize("language", ["ts", "py"])
def test_a_garbled_file_of_a_project_is_named(language):
    use = 'import { drain } from "sea";' if language == "ts" else "from sea import drain"
    files = {f"bad.{language}": HOPELESS[language], f"good.{language}": use}
    places, unseen = compared_in(language, files)
    assert places == {f"src/good.{language}:1"} and f"parsed whole: src/bad.{language}." in unseen


def tangle(folder, suffix):
    """Links to themselves, to each other, to their own folder, and among sibling folders."""
    links = {"loop": "loop", f"ping{suffix}": f"pong{suffix}", f"pong{suffix}": f"ping{suffix}"}
    links |= {"again": ".", "more": folder}
    links |= {f"d{one}/to{other}": f"../d{other}" for one in range(12) for other in range(12)}
    for name, target in links.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(target)
    return folder


TANGLED = {
    ".md": {"index.md": "# Guide\n\nScrape each barnacle off."},
    ".py": {"__init__.py": 'def scrape():\n    "Take each barnacle off."'},
    ".d.ts": {
        "package.json": '{"name": "sea"}',
        "index.d.ts": "/** Take each barnacle off. */\nexport declare function scrape(): void;",
    },
    ".yaml": {
        "api.yaml": "openapi: 3.1.0\ncomponents: {schemas: {Hull: {$ref: hull.yaml}}}",
        "hull.yaml": "description: Has a barnacle.\n"
        "properties: {a: {$ref: again/hull.yaml}, b: {$ref: more/hull.yaml}}",
    },
}


@pytest.mark.parametrize("suffix", TANGLED)
def test_loops_of_links_are_passed_over(tmp_path, suffix):
    folder = tangle(write(tmp_path / "sea", TANGLED[suffix]), suffix)
    live = query(folder, "barnacle")
    assert (len(live.documents), codes(live), live.sites[0].coverage) == (1, [], "full")
    cli("index", folder)
    assert names(query(folder, "barnacle")) == names(live)


def test_a_package_behind_a_link_is_listed(tmp_path):
    folder = write(tmp_path / "sea", {"__init__.py": "", "v-2/__init__.py": "def ebb(): ..."})
    (folder / "tides").symlink_to("v-2")
    assert "sea.tides.ebb" in names(inventory(folder))


@pytest.mark.parametrize(
    ("name", "text"),
    [("tank.ipynb", '{"cells": ['), ("tank.json", '{"openapi": "3.1", "paths": {')],
)
def test_a_folder_whose_only_file_cannot_be_read_names_it(tmp_path, name, text):
    error = failure(query, write(tmp_path / "docs", {name: text}), "barnacle")
    assert error.code == "no-content" and name in str(error)


def test_of_files_of_one_name_the_nearest_is_meant():
    files = {f"{job}/deep/main.py": "import utils\nutils.drain()" for job in "abc"}
    files |= {"a/utils.py": "def drain(): ...", "b/utils.py": "from sea import drain"}
    files |= {"c/utils.py": "def drain(): ...", "c/deep/x/y/z.py": "", "utils.py": ""}
    assert compared_in("py", files)[0] == {"src/b/utils.py:1", "src/b/deep/main.py:2"}


def test_a_name_is_followed_through_an_index_of_many_files():
    files = {f"p{n}/index.ts": 'export * from "./x";' for n in range(20)}
    files |= {f"p{n}/x.ts": f"export const f{n} = 1;" for n in range(20)}
    files["index.ts"] = "".join(f'export * from "./p{n}";' for n in range(20))
    files["p7/x.ts"] = 'export * from "sea";'
    files["p9/x.ts"] = 'export { drain as empty } from "sea";'
    files["main.ts"] = 'import { drain, f3 } from ".";\nimport { empty } from ".";\nf3();'
    assert compared_in("ts", files)[0] == {"src/p9/x.ts:1", "src/main.ts:1", "src/main.ts:2"}


def test_star_imports_that_meet_again_are_followed_once():
    files = {f"m{n + 1}.py": f"from m{n} import *\nfrom m{n and n - 1} import *" for n in range(60)}
    files |= {"m0.py": "from sea import drain", "a.py": "from m60 import *\ndrain()"}
    assert compared_in("py", files)[0] == {"src/m0.py:1", "src/a.py:2"}
