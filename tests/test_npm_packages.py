"""A JavaScript package, read from its declarations and its Markdown."""

import json
from pathlib import Path

import pytest

import docpeek
from helpers import cli, codes, compare, extract, failure, inventory, names, query, write
from packages import declare, install_npm, install_python

SHAPE = {
    "index.js": "throw new Error('docpeek ran a package')",
    "index.d.ts": """
import * as s from "./parts/index.js";
export * from "./parts/index.js";
export { s };
export { a as NetClient } from "./chunk-X1Y2.js";
export * from "shape-core";
""",
    "parts/index.d.ts": """
/**
 * Describe a record. See {@link text}.
 *
 * @param fields - What it holds.
 * @since 2.1
 * @example
 * s.record({ name: s.text() })
 */
export declare function record(fields: object): Schema;
export declare function record(fields: object, isStrict: boolean): Schema;
/** @deprecated Use `record`. */
export declare function struct(): Schema;
declare const textType: () => Schema;
export { textType as text };
export interface Schema<out T = unknown> {
  /** Check a value, and never throw. */
  tryParse(value: unknown): import("./result.js").Result<T>;
}
""",
    "chunk-X1Y2.d.ts": """
declare class Cache {
  /** Mark every catch as stale. */
  forgetCatches(): void;
  private secret;
}
declare class NetClient extends Cache {}
export { NetClient as a };
""",
    "dist/guard.d.mts": "/** Keep strangers out. */\nexport declare const guard: () => void;",
    "v1/index.d.ts": "/** Describe a record. */\nexport declare function record(): void;",
    "README.md": "# Shape\n\n## Pickling\n\nBrine keeps a schema for years.",
    "docs/guide.mdx": "# Smoking\n\nOak gives the best flavour.",
}
EXPORTS = {
    ".": {"import": {"types": "./index.d.ts"}, "require": "./index.js"},
    "./guard": "./dist/guard.mjs",
    "./v1": "./v1/index.js",
}
DOCK = """
import * as core from "dock-core";
declare function d(): core.App;
declare namespace d {
  interface Response extends core.Response {}
}
export = d;
"""
DOCK_CORE = """
export interface Response {
  /** Transfer the crate at a path. */
  sendCrate(path: string): void;
}
export interface App { get(path: string, handler: (res: Response) => void): void }
"""


@pytest.fixture
def shape():
    declare(dependencies={"shape": "^2", "dock": "^1"}, devDependencies={"@types/dock": "^1"})
    install_npm("shape-core", {"index.d.ts": "/** Haul in. */\nexport declare function haul(): 1"})
    install_npm("dock", {"index.js": "", "Readme.md": "# Dock\n\nIt floats."})
    install_npm("@types/dock", {"index.d.ts": DOCK})
    install_npm("@types/dock-core", {"index.d.ts": DOCK_CORE})
    return install_npm("shape", SHAPE, "2.1.0", exports=EXPORTS)


@pytest.mark.parametrize("is_indexed", [False, True])
def test_what_users_ask_is_answered_first_and_its_id_leads_back(shape, is_indexed):
    if is_indexed:
        cli("index", "@project")
        cli("cache", "clear")
    for location, term, name, text in [
        ("npm:shape", "s.record", "record", "Describe a record."),
        ("npm:shape", "describe a record", "record", "Describe a record."),
        ("npm:shape", "schema.tryParse", "Schema.tryParse", "never throw"),
        ("npm:shape", "netClient.forgetCatches", "NetClient.forgetCatches", "as stale"),
        ("npm:shape", "haul", "haul", "Haul in."),
        ("npm:shape", "guard", "shape/guard.guard", "Keep strangers out."),
        ("npm:shape", "brine", "Pickling", "Brine"),
        ("npm:shape", "best flavour", "Smoking", "Oak"),
        ("npm:dock", "res.sendCrate", "Response.sendCrate", "Transfer the crate"),
        ("npm:dock", "floats", "Dock", "It floats."),
        ("@project", "transfer a crate", "Response.sendCrate", "Transfer the crate"),
    ]:
        result = query(location, term)
        assert (names(result)[0], codes(result)) == (name, []), term
        assert text in query(content_id=result.documents[0].content_id).documents[0].content
        assert text in query(result.documents[0].url).documents[0].content


def test_overloads_and_jsdoc(shape):
    found = extract("npm:shape", "record")
    assert found.signature.split("\n") == [
        "function record(fields: object): Schema",
        "function record(fields: object, isStrict: boolean): Schema",
    ]
    assert found.content.split("\n\n") == [
        "Describe a record. See `text`.",
        "**Parameters**",
        "- `fields`: What it holds.",
        "Added in version 2.1.",
        "**Example**",
        "```ts\ns.record({ name: s.text() })\n```",
    ]
    assert (found.added_in, found.deprecated) == ("2.1", None)
    assert extract("npm:shape", "struct").deprecated == "Deprecated: Use `record`."
    assert extract("npm:shape", "text").signature == "const text: () => Schema"


def test_exact_checks(shape):
    wanted = {
        "record": True,
        "s.text": True,
        "shape/guard.guard": True,
        "NetClient.forgetCatches": True,
        "s.tuple": False,
        "textType": False,
        "Schema.mustParse": False,
    }
    checks = inventory("npm:shape", list(wanted), match_mode="exact").checks
    assert {check.name: check.exists for check in checks} == wanted


def test_exports_that_cannot_be_followed_are_named_and_nothing_is_denied():
    install_npm("shape", SHAPE, exports=EXPORTS)
    result = inventory("npm:shape", ["haul"], match_mode="exact")
    assert result.checks[0].exists is None
    assert "shape-core" in result.warnings[codes(result).index("unread-declarations")].message


def test_a_package_without_declarations_says_so():
    install_npm("@sea/kelp", {"README.md": "# Kelp\n\nIt sways."})
    result = query("npm:@sea/kelp", "sways")
    assert (names(result), result.sites[0].coverage) == (["Kelp"], "partial")
    assert "@types/sea__kelp" in result.warnings[0].message
    install_npm("bare", {"index.js": ""})
    assert "neither type declarations nor Markdown" in str(failure(query, "npm:bare", "x"))


def test_a_subpath_a_folder_and_a_bare_name(shape):
    assert "`guard`" in query("npm:shape/guard").documents[0].content
    assert names(query(shape, "s.record"))[0] == "record"
    result = query("shape", "s.record", offline=True)
    assert (result.location, names(result)[0]) == ("npm:shape@2.1.0", "record")


def test_modules_that_are_declared_in_blocks():
    declare(devDependencies={"@types/node": "^20"})
    files = {
        "index.d.ts": '/// <reference path="tides.d.ts" />',
        "tides.d.ts": """
            declare module "node:tides" { /** Read a table. */ function readTable(): void; }
            declare module "tides" { export * from "node:tides"; }
        """,
    }
    install_npm("@types/node", files)
    for location in ("npm:@types/node", "npm:node", "tides"):
        assert names(query(location, "tides.readTable", offline=True))[0] == "tides.readTable"


def test_circles_and_broken_syntax_cost_only_themselves():
    files = {
        "index.d.ts": 'export * from "./a";\nexport interface A extends B {}\n@@ ;\n'
        "export interface B extends A { /** Still here. */ b: 1 }",
        "a.d.ts": 'export * from "./index";\nexport { loop } from "./a";',
    }
    install_npm("knot", files)
    assert query("npm:knot", "A.b").documents[0].content == "Still here."


def test_declarations_cannot_lead_out_of_their_package():
    write(Path.cwd(), {"secret.d.ts": "/** The combination. */ export declare const safe: 1"})
    files = {"index.d.ts": 'export * from "../../secret"; export * from "./a"; export type A = 1'}
    folder = install_npm("nosy", files)
    assert names(query("npm:nosy", "safe combination")) == []
    (folder / "a.d.ts").symlink_to(Path("secret.d.ts").absolute())
    assert isinstance(failure(query, "npm:nosy", "safe combination"), docpeek.AccessDenied)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(encoding):
    text = "/**\r\n * Größe.\r\n */\r\nexport declare const size: 1;\r\n"
    manifest = json.dumps({"name": "kit", "version": "1.0.0"})
    write(
        install_npm("kit", {"index.d.ts": text.encode(encoding)}),
        {"package.json": manifest.encode(encoding)},
    )
    assert extract("npm:kit", "size").content == "Größe."


def test_an_edit_is_seen(shape):
    assert names(query("npm:shape", "haul"))[0] == "haul"
    write(shape.parent, {"shape-core/index.d.ts": "export declare function heave(): void"})
    assert names(query("npm:shape", "heave"))[0] == "heave"


def test_compare_two_versions_that_a_project_has(shape):
    declare(dependencies={"shape": "^2", "old": "npm:shape@^1"})
    old = "export declare function record(): void; export declare function gone(): void"
    write(Path("node_modules/old"), {"index.d.ts": old})
    declare("node_modules/old", name="shape", version="1.0.0")
    result = compare("npm:shape@1", "npm:shape@2", offline=True)
    assert [item.name for item in result.removed] == ["gone"]
    assert "struct" in [item.name for item in result.added]
    difference = compare("npm:old", "npm:shape", "record", offline=True).difference
    assert "-function record(): void" in difference.signature_diff


def test_pnpms_links_lead_to_each_packages_own_dependencies():
    store = "node_modules/.pnpm/shape@2.1.0/node_modules"
    real = install_npm("shape", {"index.d.ts": 'export * from "shape-core"'}, "2.1.0", store)
    core = install_npm(
        "shape-core", {"index.d.ts": "export declare const haul: 1"}, home="node_modules/.pnpm/c"
    )
    Path(store, "shape-core").symlink_to(core)
    Path("node_modules/shape").symlink_to(real)
    result = query("npm:shape", "haul")
    assert (result.location, names(result)) == ("npm:shape@2.1.0", ["haul"])


def test_a_workspace_has_its_own_versions_and_its_siblings(monkeypatch):
    declare(workspaces=["apps/*"])
    install_npm("own", {"index.ts": "export function mine() { return 1 }"}, home="apps")
    for home, version in [("node_modules", "1.0.0"), ("apps/web/node_modules", "2.0.0")]:
        install_npm("kit", {"index.d.ts": "export type A = 1"}, version, home)
    assert query("npm:kit", "A").location == "npm:kit@1.0.0"
    monkeypatch.chdir("apps/web")
    assert query("npm:kit", "A").location == "npm:kit@2.0.0"
    assert query("npm:own", "mine").documents[0].signature == "function mine()"


LOCKS = {
    "package-lock.json": json.dumps(
        {
            "packages": {
                "node_modules/other/node_modules/@sea/kit": {"version": "2.0.0"},
                "node_modules/@sea/kit": {"version": "1.4.2"},
            }
        }
    ),
    "pnpm-lock.yaml": """
importers:
  .:
    dependencies:
      '@sea/kit': {specifier: ^1.4, version: 1.4.2(react@18.3.1)}
packages:
  '@sea/kit@2.0.0': {}
""",
    "yarn.lock": '"@sea/kit@^1.0", "@sea/kit@^1.4":\n  version "1.4.2"\n\n'
    '"@sea/kit@^2":\n  version "2.0.0"\n',
    "berry/yarn.lock": '__metadata:\n  version: 8\n\n"@sea/kit@npm:^1.4":\n  version: 1.4.2\n\n'
    '"@sea/kit@npm:^2":\n  version: 2.0.0\n',
    "bun.lock": '{"packages": {"@sea/kit": ["@sea/kit@1.4.2", "", {},],\n'
    '"other/@sea/kit": ["@sea/kit@2.0.0"],},}',
}


@pytest.mark.parametrize("file", LOCKS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_version_comes_from_a_lock_file(file, line_end):
    declare(dependencies={"@sea/kit": "^1.4"})
    write(Path.cwd(), {Path(file).name: "\ufeff" + LOCKS[file].replace("\n", line_end)})
    error = failure(query, "npm:@sea/kit", "x", offline=True)
    assert (error.code, error.location) == ("offline", "npm:@sea/kit@1.4.2")


@pytest.mark.parametrize("file", ["package.json", "package-lock.json", "pnpm-lock.yaml"])
def test_a_damaged_file_of_the_project_is_named(file):
    write(Path.cwd(), {file: '<<<<<<< HEAD\n{"kit": ['})
    error = failure(query, "npm:kit", "x", offline=True)
    assert isinstance(error, docpeek.SettingsError) and file in str(error)


def test_a_name_in_two_ecosystems_gets_both_spellings(shape):
    install_python("shape", {"shape.py": "def record(): ..."})
    result = query("shape", "record", offline=True)
    message = result.warnings[codes(result).index("ambiguous-name")].message
    assert "pypi:shape" in message and "npm:shape" in message
    assert query("pypi:shape", "record").location == "pypi:shape@1.0"


ODDITIES = {
    "index.d.ts": """
        /** Kept for the docs of @module users.
         * @deprecated */
        export declare function old(): void;
        export declare function format(): void;
        export { format as aFormat };
        export interface Day { add(): Day }
        interface Route { (path: string): void; (handler: () => void): void }
        export interface App { use: Route }
        export interface Unparsed {
          m(): void
          <T>(x: T): T
          n(): void
        }
        export declare function odd(): Odd;
        export interface Odd { listen(): void }
    """,
    "plugin/ago.d.ts": 'export {}; declare module "odd" { interface Day { fromNow(): string } }',
    "french.d.ts": "export default function (count: number): string;",
    "reindex.d.ts": "export declare function again(): void;",
    "tools.d.ts": "/** Go elsewhere. */ export declare function day(): void;",
    "state.d.ts": "declare const state: { env: { [key: string]: string } }; export = state;",
    "guide.md": "# day\n\nA heading.",
}


def test_less_usual_declarations():
    install_npm("odd", ODDITIES)
    assert extract("npm:odd", "old").deprecated == "Deprecated"
    assert query("npm:odd", "format").documents[0].signature == "function format(): void"
    assert extract("npm:odd", "odd/french.french").signature == (
        "function french(count: number): string"
    )
    assert extract("npm:odd", "App.use").signature.split("\n") == [
        "use: Route",
        "(path: string): void",
        "(handler: () => void): void",
    ]
    assert names(query("npm:odd", "again"))[0] == "odd/reindex.again"
    assert names(query("npm:odd", "day"))[0] == "odd/tools.day"
    wanted = {"Day.fromNow": True, "Unparsed.x": None, "odd/state.env.PATH": None}
    checks = inventory("npm:odd", [*wanted, "odd.listen"], match_mode="exact").checks
    assert {check.name: check.exists for check in checks[:-1]} == wanted
    assert not checks[-1].exists


def test_typescript_source_in_place_of_declarations():
    text = "export class Boat { constructor(public keel: number, crew: 1) {} }\nexport default {}"
    install_npm("kit", {"index.ts": text}, main="index.ts")
    wanted = {"Boat.keel": True, "Boat.mast": False, "kit.any": None}
    checks = inventory("npm:kit", list(wanted), match_mode="exact").checks
    assert {check.name: check.exists for check in checks} == wanted


@pytest.mark.parametrize(
    ("versions", "fits"), [("^2.0.0", True), ("~2.1", True), ("~2.0.0", False), ("^2.2", False)]
)
def test_a_range_is_answered_by_the_installed_version_that_fits(shape, versions, fits):
    location = f"npm:shape@{versions}"
    if fits:
        assert query(location, "record", offline=True).location == "npm:shape@2.1.0"
    else:
        assert failure(query, location, "record", offline=True).code == "offline"


def test_the_manuals_section_goes_before_a_declaration_without_a_comment():
    files = {
        "index.d.ts": f"export interface KitReply {{ send({'a: string, ' * 200}): void }}"
        "export type Handler = (reply: KitReply) => void",
        "docs/Reply.md": "# Reply\n\n## .send(data)\n\nHand it over.",
    }
    install_npm("kit", files)
    assert [d.content for d in query("npm:kit", "reply.send").documents[:2]] == [
        "Hand it over.",
        "",
    ]


def test_declarations_for_another_platform_or_an_older_version_deny_nothing():
    files = {"node.d.ts": "export const a: 1", "web.d.ts": "export const a: 1, b: 1"}
    install_npm("kit", files, exports={"node": "./node.js", "default": "./web.js"})
    install_npm("old", {"index.js": ""}, "3.0.0")
    install_npm("@types/old", {"index.d.ts": "export const a: 1"}, "1.0.0")
    for location in ("npm:kit", "npm:old"):
        result = inventory(location, ["a", "b"], match_mode="exact")
        assert [check.exists for check in result.checks] == [True, None]
