"""What exact mode says of the names that `go doc`, rustdoc and `javap` list, and of invented ones.

Run it in a project, with the locations of some of its dependencies. Without locations, it makes a
project of Debian's packages, which `--needs` lists. rustdoc runs the crates' build scripts.
`--questions` asks model-labelled questions there instead, whose answers are the ends of names.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

import docpeek
import kit

GO = """
    github.com/spf13/cobra github.com/spf13/pflag github.com/gin-gonic/gin go.uber.org/zap
    github.com/google/uuid github.com/sirupsen/logrus
    """.split()
CRATES = {  # each with its series and its features
    "tokio": "1+full",
    "regex": "1+default",
    "serde_json": "1+default",
    "clap": "4+default",
    "anyhow": "1+default",
    "chrono": "0.4+default",
    "http": "0.2+default",
    "futures": "0.3+default",
    "tracing": "0.1+default",
    "rand": "0.8+default",
    "nix": "0.26+default",
}
JARS = {
    "org.jsoup:jsoup@debian": "libjsoup-java",
    "com.google.guava:guava@debian": "libguava-java",
    "org.apache.commons:commons-lang3@debian": "libcommons-lang3-java",
    "com.fasterxml.jackson.core:jackson-databind@2.x": "libjackson2-databind-java",
}
MANUALS = ["git-man", "rsync", "curl", "openssh-client"]
QUESTIONS = Path(__file__).resolve().parent / "data/questions-ecosystems.jsonl"
BATCH = 200


def output(*command: str, **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    return done.stdout


def debian_packages() -> list[str]:
    go = ("golang-" + path.replace(".com", "").replace("/", "-") + "-dev" for path in GO)
    crates = (f"librust-{name.replace('_', '-')}-{said}-dev" for name, said in CRATES.items())
    return [
        *(each.replace("go.uber.org", "go.uber") for each in go),
        *crates,
        *JARS.values(),
        *MANUALS,
    ]


def debian_project(folder: Path) -> list[str]:
    """Go into a new project that takes Debian's packages, and return their locations."""
    (folder / ".git").mkdir()
    (folder / ".cargo").mkdir()
    os.chdir(folder)
    required = (f"require {e} v0.0.0\nreplace {e} => /usr/share/gocode/src/{e}\n" for e in GO)
    Path("go.mod").write_text("module example.org/project\n" + "".join(required))
    os.environ.update(GO111MODULE="off", GOPATH="/usr/share/gocode")
    Path("lib.rs").touch()
    crates = ((name, *said.split("+")) for name, said in CRATES.items())
    Path("Cargo.toml").write_text(
        '[package]\nname = "project"\n[lib]\npath = "lib.rs"\n[dependencies]\n'
        + "".join(
            f'{n} = {{ version = "{v}", features = ["{f}"] }}\n' for n, v, f in crates
        ).replace('"default"', "")
    )
    Path(".cargo/config.toml").write_text(
        'source.crates-io.replace-with = "debian"\n'
        'source.debian.directory = "/usr/share/cargo/registry"\n'
    )
    output("cargo", "generate-lockfile")
    os.environ["MAVEN_OPTS"] = "-Dmaven.repo.local=/usr/share/maven-repo"
    go = (f"go:{path}" for path in ("net/http", "time", "reflect", *GO))
    return [*go, *(f"cargo:{name}" for name in CRATES), *(f"maven:{jar}" for jar in JARS)]


def go_names(path: str, site) -> list[str]:
    text = output("go", "doc", "-all", path)
    package, names = text.split()[1], []
    for owner, name in re.findall(r"(?m)^func (?:\((?:\w+ )?\*?(\w+)\S*\) )?(\w+)[(\[]", text):
        names.append(f"{owner}.{name}".lstrip("."))
    names += re.findall(r"(?m)^(?:type|const|var) ([A-Z]\w*) ", text)
    groups = r"(?ms)^(?:type (\w+)[^\n]* \{|(?:const|var) \()\n(.*?)^[})]"
    for owner, body in re.findall(groups, text):
        members = re.findall(r"(?m)^\t([A-Z]\w*)(?![\w.])", body)
        names += (f"{owner}.{name}".lstrip(".") for name in members)
    embedded = {f"{o}.{n}" for o, n in _embedded_interfaces(text)}  # which are no members
    return [f"{package}.{name}" for name in names if name not in embedded]


def _embedded_interfaces(text: str):
    for owner, body in re.findall(r"(?ms)^type (\w+) interface \{\n(.*?)^\}", text):
        yield from ((owner, name) for name in re.findall(r"(?m)^\t(\w+)(?: *//.*)?$", body))


def cargo_names(name: str, site) -> list[str]:
    """Every public path, with fields, variants, inherent methods and traits' own methods."""
    variables = {
        "RUSTC_BOOTSTRAP": "1",
        "RUSTDOCFLAGS": "-Zunstable-options --output-format json --cap-lints allow",
        "CARGO_TARGET_DIR": str(target := kit.SITES / ".rustdoc-json"),
    }
    output("cargo", "doc", "--offline", "--no-deps", "-p", f"{name}@{site.version}", **variables)
    data = json.loads((target / f"doc/{name.replace('-', '_')}.json").read_text())
    index, names = data["index"], []

    def visit(key, above: str, seen: frozenset, renamed: str = "") -> None:
        if not (item := index.get(str(key))) or key in seen:
            return
        ((kind, inner),) = item["inner"].items()
        if kind == "use" and inner["is_glob"]:
            source = index.get(str(inner["id"]), {}).get("inner", {})
            # A glob takes a module's items and an enum's variants, but not its methods.
            items = source.get("module", {}).get("items", [])
            for each in items + source.get("enum", {}).get("variants", []):
                visit(each, above, seen | {key})
        elif kind == "use" and str(inner["id"]) in index:
            visit(inner["id"], above, seen | {key}, inner["name"])
        elif kind == "use":  # of something in another crate
            is_macro = data["paths"].get(str(inner["id"]), {}).get("kind") == "macro"
            names.extend([f"{above}::{inner['name']}{'!' * is_macro}"] * (inner["name"] != "_"))
        elif kind == "impl":
            for each in () if inner["trait"] else inner["items"]:
                visit(each, above, seen)
        elif not item["name"].isdigit():
            path = f"{above}::{renamed or item['name']}{'!' * (kind == 'macro')}".lstrip(":")
            names.append(path)
            for each in members(kind, inner):
                visit(each, path, seen | {key})

    def members(kind: str, inner) -> list:
        if kind not in ("module", "struct", "enum", "trait", "union"):
            return []
        shape = inner.get("kind")
        fields = shape.get("plain", {}).get("fields", []) if isinstance(shape, dict) else []
        return fields + [e for key in ("items", "variants", "impls") for e in inner.get(key, [])]

    visit(data["root"], "", frozenset())
    return names


def maven_names(name: str, site) -> list[str]:
    """The public and protected members of the public classes."""
    group, artifact = name.split(":")
    stated = re.search(r"maven.repo.local=(\S+)", os.environ.get("MAVEN_OPTS", ""))
    folder = Path(stated[1] if stated else Path.home() / ".m2/repository", *group.split("."))
    jar = folder / artifact / site.version / f"{artifact}-{site.version}.jar"
    files = (each for each in zipfile.ZipFile(jar).namelist() if each.endswith(".class"))
    classes = [each[:-6] for each in files if not re.search(r"-|\$\d", each)]
    text = output("javap", "-protected", "-v", "-cp", str(jar), *classes)
    names, visible = [], set()
    for each in sorted(text.split("\nClassfile "), key=lambda each: each.partition("\n")[0][:-6]):
        kind = re.search(r"this_class: #\d+ +// (\S+)", each)[1]
        nested = re.search(
            rf"(?m)^  (.*?)#\d+= #\d+ of .*=class {re.escape(kind)} of class (\S+)", each
        )
        is_public = re.search(r"(?m)^  flags: .*ACC_PUBLIC(?!.*SYNTHETIC)", each)
        if not is_public or ("$" in kind and not (nested and nested[2] in visible)):
            continue
        visible.add(kind)
        names.append(path := re.sub("[/$]", ".", kind))
        members = r"(?m)^  (?:public|protected) [^(\n]*?([\w$]+)[(;].*\n.*\n    flags: (.*)"
        for member, flags in re.findall(members, each):
            is_constructor = member == kind.rpartition("/")[2]
            short = path.rpartition(".")[2] if is_constructor else member
            names += [f"{path}.{short}"] * ("SYNTHETIC" not in flags and "$" not in short)
    return names


async def answers(location: str, names: list[str]) -> dict[str, bool | None]:
    found = {}
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        result = await docpeek.query_inventory(location, batch, match_mode="exact", offline=True)
        found |= {check.name: check.exists for check in result.checks}
    return found


async def ask_questions() -> None:
    ranks = defaultdict(list)
    for line in QUESTIONS.read_text().splitlines():
        site, term, ends = json.loads(line).values()
        result = await docpeek.query_content(site, term, results_max=5, offline=True)
        answer = re.compile(rf"(^|[.: /])({'|'.join(map(re.escape, ends))})$")
        found = (n for n, each in enumerate(result.documents, 1) if answer.search(each.name))
        ranks[site.partition(":")[0]].append(next(found, 0))
    for prefix, found in ranks.items():
        first, five = found.count(1) / len(found), sum(map(bool, found)) / len(found)
        print(f"{prefix:6} n={len(found):<4} first {first:.2f}  first five {five:.2f}")


def cold_seconds(*arguments: str) -> float:
    start = time.perf_counter()
    done = kit.run(kit.fresh_home(), "search", *arguments, "--offline")
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - start


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locations", nargs="*", help="such as cargo:tokio")
    parser.add_argument("--only", default="", help="of Debian's, those that start with this")
    parser.add_argument("--needs", action="store_true", help="list Debian's packages, and stop")
    parser.add_argument("--questions", action="store_true", help="measure the ranking")
    parser.add_argument("--show", type=int, default=0, help="how many real names that were missed")
    options = parser.parse_args()
    if options.needs:
        print(*debian_packages())
        return
    os.environ.update(kit.fresh_home())
    scratch = tempfile.TemporaryDirectory()
    locations = options.locations or debian_project(Path(scratch.name))
    if options.questions:
        await ask_questions()
        return
    print(f"{'':52}{'names':>7}{'true':>8}{'null':>6}{'false':>6}  invented denied, cold name")
    totals: dict[str, Counter] = {}
    for location in (each for each in locations if each.startswith(options.only)):
        prefix, _, name = location.partition("@")[0].partition(":")
        site = (await docpeek.query_inventory(location, summarize=True, offline=True)).sites[0]
        oracle = {"go": go_names, "cargo": cargo_names, "maven": maven_names}[prefix]
        names = list(dict.fromkeys(oracle(name, site)))
        separator = "::" if prefix == "cargo" else "."
        owners = (each.rpartition(separator)[0] for each in names[1:])
        invented = list(dict.fromkeys(f"{owner}{separator}Frobnicate" for owner in owners))
        invented = invented[:: len(invented) // 50 + 1]
        real, unreal = await answers(location, names), await answers(location, invented)
        counts = Counter(real.values())
        totals.setdefault(prefix, Counter()).update(counts)
        denied = sum(each is False for each in unreal.values()) / len(invented)
        seconds = cold_seconds(location, middle := names[len(names) // 2])
        cells = f"{len(names):7,}{counts[True]:8,}{counts[None]:6,}{counts[False]:6,}"
        print(
            f"{site.location[:51]:52}{cells}  {denied:.2f}, {seconds:.2f} s for {middle}",
            flush=True,
        )
        missed = sorted((n for n in names if not real[n]), key=lambda n: real[n] is None)
        if options.show and missed:
            print("  ", *missed[: options.show])
    for prefix, counts in totals.items():
        share = counts[True] / counts.total()
        print(f"{prefix}: {share:.3f} of {counts.total():,} found, {counts[False]} denied")


if __name__ == "__main__":
    asyncio.run(main())
