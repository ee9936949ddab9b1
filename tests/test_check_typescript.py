"""Checking TypeScript and JavaScript. In the code, a comment says what a line gives."""

import textwrap
from pathlib import Path

import pytest

from helpers import check, findings, marked, query, write
from packages import declare, install_npm

KELP = """
export interface Options {
  length: number;
  /** @deprecated Use gcTime. */
  cacheTime?: number;
  gcTime?: number;
  retry?: { count: number };
  format?: { type: "text" } | { type: "json"; schema?: string };
}
export interface Open { [key: string]: unknown }
export interface Trail extends ReadonlyArray<Frond> {}
export interface Shape { tip: Frond; trail: Trail }
export declare class Frond {
  constructor(length: number);
  static grow(): Frond;
  cut(at: number): this;
  /** @deprecated Use cut. */
  snip(): void;
}
export declare function trim(options: Options): Frond;
export declare function patch(options: Partial<Options>, more?: Open): void;
type Mode = number | "a";
export declare function open(options: Mode | "b" | Options): void;
export declare function load(): Promise<Frond>;
export declare function pick(name: string): void;
/** @deprecated Give a name. */
export declare function pick(a: number, b: number): void;
declare global { interface URL { kelp: true } }
"""


@pytest.fixture(autouse=True)
def kelp():
    declare(type="module")
    code = "exports.hidden = function () {}"
    install_npm("kelp", {"index.d.ts": KELP, "index.js": code})


def holds(code, name="app.ts", **options):
    write(Path.cwd(), {name: (code := textwrap.dedent(code))})
    assert findings(check(name, unsure=True, **options)) == marked(code)


@pytest.mark.parametrize(
    "code",
    [
        """
        import { Frond, Leaf } from "kelp"  // breaks
        import * as kelp from "kelp"
        kelp.prune()  // breaks
        new Frond(1).cut(1).cut(2).toString()
        new Frond(1).cut(1).fold()  // breaks
        new Frond()  // breaks
        Frond.grow().cut(1, 2)  // breaks
        Frond.cut(1)  // breaks
        new Frond(1).grow()  // breaks
        ;(await kelp.load()).fold()  // breaks
        class Mine extends Frond { f() { this.cut() } }  // breaks
        """,
        """
        import { trim, patch, open } from "kelp"
        trim({ length: 1, retry: { count: 1 }, format: { type: "json", schema: "" } })
        trim({ length: 1, staleTime: 1 })  // breaks
        trim({ length: 1, retry: { count: 1, delay: 2 } })  // breaks
        trim({ gcTime: 1 })  // breaks
        trim({ ...defaults }), patch({ gcTime: 1 }, { anything: 1 })
        patch({ staleTime: 1 })  // breaks
        open({ length: 1, staleTime: 1 })  // breaks
        """,
        """
        import { trim, pick } from "kelp"
        trim({ length: 1, cacheTime: 1 })  // deprecated
        trim({ length: 1 }).snip()  // deprecated
        pick("a")
        pick(1, 2)  // deprecated
        """,
        """
        import { Frond, type Shape, type Open } from "kelp"
        function f(tip: Shape["tip"], shape: Shape, open: Open, url: URL, frond: Frond) {
          tip.cut(1), shape.trail.slice(1), open.anything, url.host
          new Frond(1) satisfies a.b.C
          if (matches(frond)) frond.payload
          // @ts-expect-error
          new Frond()
        }
        """,
    ],
)
def test_what_is_found(code):
    holds(code)


def test_javascript_may_use_what_the_declarations_leave_out():
    code = """
        const kelp = require("kelp")
        kelp.hidden()  // unsure
        kelp.prune()  // breaks
        if (kelp.newer) kelp.newer()
        kelp.load(1)  // unsure
        kelp.trim({ length: 1, mine: 1 }).mine  // unsure
        kelp.Frond.mockClear(), expect(() => kelp.trim()).toThrow()
        kelp.trim({ length: 1, staleTime: 1 })  // breaks
        """
    holds(code, "app.cjs")


def test_commonjs_gets_its_own_declarations():
    exports = {"import": "./index.d.mts", "require": "./index.d.cts"}
    files = {"index.d.mts": "export const a: 1", "index.d.cts": "export const b: 1"}
    install_npm("dual", files, exports={".": exports})
    holds("import { a } from 'dual'\nimport { b } from 'dual'  // breaks")
    holds("import 'dual/more'  // breaks")
    declare()
    holds("import { a } from 'dual'  // breaks\nimport { b } from 'dual'")


@pytest.mark.parametrize("setting", ['"paths": {"kelp": ["src/kelp"]}', '"baseUrl": "src"'])
def test_the_projects_settings_may_lead_an_import_elsewhere(setting):
    write(
        Path.cwd(), {"tsconfig.json": f'{{"compilerOptions": {{{setting},}}}}', "src/kelp.ts": ""}
    )
    assert not (result := check(code="import { mine } from 'kelp';")).findings + result.warnings


@pytest.mark.parametrize("base", ["./config/base", "shared/base.json"])
def test_the_settings_that_a_project_extends_count_too(base):
    paths = '{"extends": "./base", "compilerOptions": {"paths": { /* {a} */ "kelp": ["k/*"]}}}'
    files = {"config/base.json": paths, "node_modules/shared/base.json": paths}
    write(Path.cwd(), files | {"tsconfig.json": f'{{"extends": ["{base}"]}}'})
    assert not check(code="import { mine } from 'kelp';").findings


def test_what_other_files_add_to_a_package():
    adding = "import 'kelp'\ndeclare module 'kelp' {\n  interface %s\n}"
    install_npm("kelp-plugin", {"index.d.ts": adding % "Frond { fold(): void }"})
    write(Path.cwd(), {"setup.ts": "import 'kelp-plugin'", "a.d.ts": adding % "Options { x: 1 }"})
    holds(
        """
        import { trim } from "kelp"
        trim({ length: 1, x: 1 }).fold()
        trim({ length: 1 }).bend()  // breaks
        """
    )


def test_the_modules_of_node():
    files = {
        "index.d.ts": '/// <reference path="fs/more.d.ts" />',
        "fs/more.d.ts": 'declare module "fs/more" {\n  function read(path: string): void;\n}\n'
        'declare module "node:fs/more" {\n  export * from "fs/more";\n}',
    }
    install_npm("@types/node", files)
    (finding,) = check(code="import { read } from 'node:fs/more';\nread();").findings
    assert finding.message == "`fs/more.read` needs the argument `path`."
    assert "function read" in query(content_id=finding.content_id).documents[0].signature


def test_every_content_id_extracts():
    code = "import * as k from 'kelp';\nk.x;\nk.trim({});\nk.trim(a).x;\nk.trim(a).snip();"
    read = [query(content_id=e.content_id).documents[0].name for e in check(code=code).findings]
    assert read == ["kelp", "trim", "Frond", "Frond.snip"]


def test_against_a_release(index):
    index.add_npm("kelp", {"index.d.ts": KELP.replace("cacheTime", "age")}, "2.0.0")
    code = "import { trim } from 'kelp'\ntrim({ length: 1, cacheTime: 1 })  // breaks"
    holds(code, against="npm:kelp@2")
