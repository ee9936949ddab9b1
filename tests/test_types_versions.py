"""Which declarations a package has for a current compiler."""

import pytest

from helpers import inventory
from packages import install_npm

FILES = {
    f"{path}.d.ts": f"export declare function {name}(): void;"
    for path, name in {
        "index": "plain",
        "old/index": "old",
        "dist/new/index": "fresh",
        "dist/new/sluice": "sluice",
        "dist/new/gates/index": "gates",
        "dist/new/gates/deep/flap": "flap",
    }.items()
}
NEW, OLD = {"*": ["dist/new/*"]}, {"*": ["old/*"]}
RANGES = {
    **dict.fromkeys(["*", ">=4.2", ">=3.1.0-0", "<99", ">=4 <99", "<3 || >=5", "4 - 99"], True),
    **dict.fromkeys(["<=3.4", "~3.4", "^4", "3.x", "4.9", ">=99", "3 - 5", "next", ">= 4"], False),
}
SUBPATHS = {
    "named": ({"typesVersions": {"*": {"a": ["gone", "./dist/new/sluice.d.ts"]}}}, "a", "sluice"),
    "any": ({"typesVersions": {"*": NEW}}, "sluice", "sluice"),
    "a folder": ({"typesVersions": {"*": NEW}}, "gates", "gates"),
    "deep": ({"typesVersions": {"*": NEW}}, "gates/deep/flap", "flap"),
    "a prefix": ({"typesVersions": {"*": {"x/*": ["dist/new/*.d.ts"]}}}, "x/sluice", "sluice"),
    "an index": ({"typesVersions": {"*": {"*": ["dist/new/*/index.d.ts"]}}}, "gates", "gates"),
    "the longest": ({"typesVersions": {"*": OLD | {"n/*": ["dist/new/*"]}}}, "n/gates", "gates"),
    "a condition": (
        {"exports": {"./*": {"types@<4": "./old/*.d.ts", "types@>=4": "./dist/new/*.d.ts"}}},
        "sluice",
        "sluice",
    ),
}


def existing(*names):
    checks = inventory("npm:sea", list(names), match_mode="exact", offline=True).checks
    return [check.exists for check in checks]


@pytest.mark.parametrize("versions", RANGES)
def test_the_first_range_that_includes_the_compiler_is_taken(versions):
    install_npm("sea", FILES, types="index.d.ts", typesVersions={versions: NEW, ">=1": OLD})
    assert existing("fresh", "old", "plain") == [RANGES[versions], not RANGES[versions], False]


@pytest.mark.parametrize("versions", RANGES)
def test_a_condition_may_name_a_range_of_compilers(versions):
    types = {f"types@{versions}": "./dist/new/index.d.ts", "types": "./index.d.ts"}
    install_npm("sea", FILES, exports={".": {"import": types}})
    assert existing("fresh", "plain") == [RANGES[versions], not RANGES[versions]]


@pytest.mark.parametrize("way", SUBPATHS)
def test_a_subpath_has_its_names(way):
    fields, subpath, name = SUBPATHS[way]
    install_npm("sea", FILES, **fields)
    assert existing(f"sea/{subpath}.{name}", name, "explode") == [True, True, False]


def test_the_copy_for_older_compilers_is_no_subpath():
    install_npm("sea", FILES, typesVersions={"<4": OLD})
    assert existing("plain", "old") == [True, False]


def test_exports_decide_what_can_be_imported():
    moves = {"sluice": ["dist/new/sluice.d.ts"], "gates": ["dist/new/gates/index.d.ts"]}
    exports = {".": "./index.js", "./sluice": "./build/sluice.js"}
    install_npm("sea", FILES, exports=exports, typesVersions={"*": moves})
    assert existing("plain", "sluice", "gates") == [True, True, False]
