"""What `docpeek check` says of released code: false alarms, seeded faults found, and its time.

Each package's own code is the project, and what it requires is installed. The code works, so every
`breaks` there counts as false. A seeded fault counts if Python itself, or tsc, confirms it.
"""

import argparse
import ast
import json
import random
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import tree_sitter
import tree_sitter_typescript

import kit

# By its folder, each package's release
PYTHON = {
    "datasette": "datasette==0.65.1",
    "flask_admin": "flask-admin==1.6.1",
    "httpie": "httpie==3.2.4",
    "mkdocs": "mkdocs==1.6.1",
    "plotnine": "plotnine==0.14.5",
    "poetry": "poetry==2.0.1",
    "streamlit": "streamlit==1.41.1",
    "wagtail": "wagtail==6.3.2",
}
TYPESCRIPT = {
    "@chainsafe/libp2p-gossipsub": "14.1.0",
    "@grpc/grpc-js": "1.12.5",
    "@helia/unixfs": "4.0.1",
    "@libp2p/kad-dht": "14.1.6",
    "@solana/web3.js": "1.98.0",
}
TIMED = ["datasette", "plotnine", "poetry", "streamlit"]
RESOLVED_BY = "2025-01-15"  # dependencies are those of this day, so that runs agree
HOME = Path.home() / ".cache/doc-peers/checked"
INVENTED = "zorbified"
SEEDS_MAX = 3  # of one kind in one file
# Prints for each dotted name whether it exists, and whether it refuses an unknown keyword.
TRUTH = """
import inspect, json, pkgutil, sys, warnings
warnings.simplefilter("ignore")
def facts(name):
    try:
        value = pkgutil.resolve_name(name)
        owner = pkgutil.resolve_name(name.rpartition(".")[0])
        kinds = [each.kind.name for each in inspect.signature(value).parameters.values()]
        return {"name": not hasattr(owner, "zorbified"), "keyword": "VAR_KEYWORD" not in kinds}
    except Exception:
        return {}
print(json.dumps({name: facts(name) for name in json.load(sys.stdin)}))
"""


def python_project(folder: str) -> Path:
    home = HOME / folder
    if not (home / "pyproject.toml").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", home / ".venv"], check=True)
        install = ["uv", "pip", "install", "-q", "-p", home / ".venv", "--exclude-newer"]
        subprocess.run([*install, RESOLVED_BY, PYTHON[folder]], check=True)
        shutil.move(next(home.glob(f".venv/lib/*/site-packages/{folder}")), home / ".code" / folder)
        (home / "pyproject.toml").touch()
    return home


def typescript_project(name: str) -> Path:
    home = HOME / name.replace("/", "-")
    if not (home / ".code").exists():
        home.mkdir(parents=True, exist_ok=True)
        (home / "package.json").write_text('{"type": "module"}')
        wanted = [f"{name}@{TYPESCRIPT[name]}", "typescript@5.7", "@types/node@22"]
        install = ["npm", "install", "--silent", "--ignore-scripts", f"--before={RESOLVED_BY}"]
        subprocess.run([*install, *wanted], cwd=home, check=True)
        shutil.copytree(home / "node_modules" / name / "src", home / ".code")
    return home


def lines_in(folder: Path) -> int:
    files = (each for each in folder.rglob("*") if each.suffix in (".py", ".ts"))
    return sum(each.read_bytes().count(b"\n") for each in files)


def code_of(home: Path, suffix: str) -> Path:
    """Return a copy of a project's code in one language, beside its packages."""
    shutil.rmtree(copy := home / "src", ignore_errors=True)
    for path in (home / ".code").rglob(f"*{suffix}"):
        (new := copy / path.relative_to(home / ".code")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, new)
    return copy


def breaks_in(code: Path) -> dict[str, str]:
    arguments = "check", code.name, "--offline", "--format", "json"
    found = json.loads(kit.run(kit.fresh_home(), *arguments, cwd=code.parent).stdout)["findings"]
    return {each["at"]: each["message"] for each in found if each["severity"] == "breaks"}


def python_seeds(path: Path):
    """Yield each fault that a call of an imported name could get: its kind, place and text."""
    tree, imported = ast.parse(path.read_bytes()), {}
    for node in tree.body:
        if isinstance(node, ast.Import):
            imported |= {e.asname or e.name.split(".")[0]: e for e in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported |= {
                e.asname or e.name: ast.alias(f"{node.module}.{e.name}", "_") for e in node.names
            }
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        head, *rest = ast.unparse(call.func).split(".")
        if (alias := imported.get(head)) and all(map(str.isidentifier, rest)):
            name = ".".join([alias.name if alias.asname else head, *rest])
            if rest:
                yield name, "name", call.func.end_lineno, call.func.end_col_offset, INVENTED
            last = [*call.args, *call.keywords][-1:]
            if (
                last
                and not isinstance(last[0], ast.GeneratorExp | ast.Tuple)
                and not call.keywords[1:]
            ):
                yield name, "keyword", last[0].end_lineno, last[0].end_col_offset, f", {INVENTED}=1"


def typescript_seeds(path: Path):
    """Yield the same for the names that are imported from packages, and for their options."""
    grammar = tree_sitter.Language(tree_sitter_typescript.language_typescript())
    waiting, imported = [tree_sitter.Parser(grammar).parse(path.read_bytes()).root_node], set()
    for node in waiting:
        waiting += node.named_children
        source = node.child_by_field_name("source")
        if node.type == "import_statement" and source and source.text[1:2] != b".":
            imported.update(re.findall(r"\w+", node.named_children[0].text.decode()))
            if (brace := node.text.find(b"{")) > 0 and b"\n" not in node.text[:brace]:
                yield "name", node.start_point.row + 1, brace + 1, f"{INVENTED},"
        elif node.type in ("call_expression", "new_expression"):
            callee, *_, given = [*node.named_children, node][: max(2, node.named_child_count)]
            if re.match(r"[\w$]*", callee.text.decode())[0] in imported:
                if callee.type == "member_expression":
                    yield "name", callee.end_point.row + 1, callee.end_point.column, INVENTED
                for each in (each for each in given.named_children if each.type == "object"):
                    yield (
                        "key",
                        each.start_point.row + 1,
                        each.start_point.column + 1,
                        f"{INVENTED}: 1,",
                    )


def seeded(code: Path, seeds: dict[Path, list], chance: random.Random) -> dict[str, str]:
    """Write a few faults into each file, and return the kind of each by its place."""
    kinds = {}
    for path, possible in seeds.items():
        lines, counts = path.read_bytes().split(b"\n"), Counter()
        for kind, line, column, text in chance.sample(possible, len(possible)):
            place = f"{path.relative_to(code.parent)}:{line}"
            if place not in kinds and counts[kind] < SEEDS_MAX:
                lines[line - 1] = (
                    lines[line - 1][:column] + text.encode() + lines[line - 1][column:]
                )
                kinds[place], counts[kind] = kind, counts[kind] + 1
        path.write_bytes(b"\n".join(lines))
    return kinds


def seed_python(code: Path, chance: random.Random) -> dict[str, str]:
    python = code.parent / ".venv/bin/python"
    seeds = {path: list(python_seeds(path)) for path in sorted(code.rglob("*.py"))}
    names = json.dumps(sorted({name for each in seeds.values() for name, *_ in each}))
    done = subprocess.run([python, "-I", "-c", TRUTH], input=names, capture_output=True, text=True)
    truth = json.loads(done.stdout.splitlines()[-1])
    real = {p: [s[1:] for s in each if truth[s[0]].get(s[1])] for p, each in seeds.items()}
    return seeded(code, real, chance)


def seed_typescript(code: Path, chance: random.Random) -> dict[str, str]:
    paths = sorted(code.rglob("*.ts"))
    kinds = seeded(code, {path: list(typescript_seeds(path)) for path in paths}, chance)
    options = "--noEmit --skipLibCheck --target esnext --module preserve".split()
    tsc = ["node_modules/.bin/tsc", *options, *paths]
    said = subprocess.run(tsc, cwd=code.parent, capture_output=True, text=True).stdout
    errors = {f"{p}:{n}" for p, n in re.findall(rf"(?m)^(\S+)\((\d+),.*{INVENTED}", said)}
    return {place: kind for place, kind in kinds.items() if place in errors}


def accuracy(language: str, homes: list[Path], suffix: str, seed, show: bool) -> None:
    lines, alarms, planted, found = 0, 0, Counter(), Counter()
    for home in homes:
        lines += lines_in(code := code_of(home, suffix))
        for place, message in (false := breaks_in(code)).items():
            print(f"  {home.name}: {place}: {message}")
        alarms += len(false)
        kinds, reported = seed(code, random.Random(0)), breaks_in(code)
        planted.update(kinds.values())
        found.update(kind for place, kind in kinds.items() if place in reported)
        for place in kinds.keys() - reported.keys() if show else ():
            path, number = place.split(":")
            line = (home / path).read_text().split("\n")[int(number) - 1]
            print(f"  missed {place}: {line.strip()}")
    shares = (f"{kind} {found[kind] / count:.2f} of {count:,}" for kind, count in planted.items())
    print(
        f"{language}: {alarms} breaks in {lines:,} lines; seeded faults found: {', '.join(shares)}"
    )


def seconds(command: list, home: Path) -> float:
    """Return the best of three cold times."""
    times = []
    for _ in range(3):
        environment, start = kit.fresh_home(), time.perf_counter()
        environment["MYPY_CACHE_DIR"] = f"{environment['XDG_CACHE_HOME']}/mypy"
        done = subprocess.run(command, cwd=home, env=environment, capture_output=True)
        assert done.returncode != 2, done.stdout  # with which mypy says that it gave up
        times.append(time.perf_counter() - start)
    return min(times)


def pace() -> None:
    mypy = [kit.peer("mypy", "mypy") / "mypy", "--python-executable", ".venv/bin/python"]
    for home in map(python_project, TIMED):
        code, command = code_of(home, ".py"), [*kit.COMMAND, "check", "src", "--offline"]
        lines, ours = lines_in(code), seconds(command, home)
        theirs = seconds([*mypy, code / home.name], home)
        for number in range(9):
            shutil.copytree(code / home.name, code / f"copy{number}" / home.name)
        print(
            f"{home.name}, {lines:,} lines: {ours:.1f} s, {ours / theirs:.2f} of mypy's time; "
            f"ten times the code takes {seconds(command, home) / ours:.1f} times as long"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["python", "typescript", "pace"])
    parser.add_argument("--show", action="store_true", help="list the seeded faults not found")
    options = parser.parse_args()
    if "python" in options.parts:
        accuracy("Python", list(map(python_project, PYTHON)), ".py", seed_python, options.show)
    if "typescript" in options.parts:
        homes = list(map(typescript_project, TYPESCRIPT))
        accuracy("TypeScript", homes, ".ts", seed_typescript, options.show)
    if "pace" in options.parts:
        pace()


if __name__ == "__main__":
    main()
