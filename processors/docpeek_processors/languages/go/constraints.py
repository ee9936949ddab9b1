"""Build constraints: the systems and tags for which a Go file is compiled."""

import os
import platform
import re
import sys

_UNIX = "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris".split()
_SYSTEMS = [*_UNIX, *"js nacl plan9 wasip1 windows zos".split()]
_PROCESSORS = """
    386 amd64 amd64p32 arm arm64 loong64 mips mipsle mips64 mips64le ppc ppc64 ppc64le riscv riscv64
    s390 s390x sparc sparc64 wasm
    """.split()
_SUFFIX = re.compile(rf".*?(?:_({'|'.join(_SYSTEMS)}))?(?:_({'|'.join(_PROCESSORS)}))?\.go")
_GO_NAMES = {"win": "windows", "x86_64": "amd64", "aarch64": "arm64", "i686": "386"}


def constraint_of(name: str, text: str) -> str:
    """Return the condition that a file's name and its header set, or "" if there is none."""
    header = re.split(r"(?m)^package\b", text, maxsplit=1)[0]
    stated = re.findall(r"(?m)^//go:build +(.*\S)", header) or [
        " || ".join(line.split()).replace(",", " && ")
        for line in re.findall(r"(?m)^// ?\+build +(.*\S)", header)
    ]
    found = _SUFFIX.fullmatch(name)
    implied = [tag for tag in (found.groups() if found else ()) if tag and tag not in stated]
    clauses = [*implied, *stated]
    return " && ".join(f"({c})" if "||" in c and clauses[1:] else c for c in clauses)


def holds(constraint: str) -> bool:
    """Return whether a plain build on this machine, with a recent Go, meets a condition."""
    system, processor = _this_machine()
    tags = {system, processor, "gc", "cgo", *["unix"] * (system in _UNIX)}

    def value(tag: re.Match[str]) -> str:
        return "01"[tag[0] in tags or tag[0].startswith("go1.")]

    text, count = f"({re.sub(r'[0-9A-Za-z_.]+', value, constraint) or '1'})".replace(" ", ""), 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", lambda group: "01"[_is_true(group[1])], text)
    return text == "1"


def is_for_other_processor(file: str) -> bool:
    """Return whether a file's name ends with a processor that this machine does not have."""
    found = _SUFFIX.fullmatch(file)
    return bool(found and found[2] not in (None, _this_machine()[1]))


def _this_machine() -> tuple[str, str]:
    """Return its system and its processor, unless the user builds for others."""
    own = sys.platform.rstrip("0123456789"), platform.machine().lower()
    system, processor = (_GO_NAMES.get(each, each) for each in own)
    return os.environ.get("GOOS") or system, os.environ.get("GOARCH") or processor


def _is_true(flat: str) -> bool:
    """Return the value of an expression without parentheses, such as `1&&!0||0`."""
    clauses = (each.split("&&") for each in flat.replace("!!", "").split("||"))
    return any(all(term in ("1", "!0") for term in terms) for terms in clauses)
