"""The user's Go: its settings, its standard libraries, its module cache, and its downloads."""

import json
import os
import re
import sys
from collections.abc import Iterator
from os.path import isdir, isfile
from pathlib import Path

from docpeek.plugin.packages import (
    PackageContext,
    PackageRef,
    UnresolvedName,
    client_failure,
    find_program,
    lazy,
    public_url,
    read_text,
    unpack,
    version_order,
)
from docpeek_processors.toolkit.go_modules import MANIFEST
from docpeek_processors.toolkit.package_sources import missing_client, status_in

PREFIX = "go"
_READ = r"(?i)\.(go|md|markdown)$|/go\.mod$"  # the files that are unpacked
_ABSENT = r"\b(404|410)\b|not found|unknown revision|no matching versions|invalid version"


class Installation:
    """What the go command knows and keeps, found without running it."""

    def __init__(self, context: PackageContext) -> None:
        self._context = context

    def setting(self, name: str) -> str:
        """Return a variable as `go env` would, but without its default."""
        return os.environ.get(name) or self._stored.get(name, "")

    @lazy
    def toolchains(self) -> dict[Path, str]:
        """By its root, the version of the user's own Go, and of each that it has fetched."""
        go = find_program("go")
        beside = [go.resolve().parent.parent / each for each in ("", "go", "libexec")] if go else []
        usual = [Path(self.setting("GOROOT") or os.devnull), *beside, Path("/usr/local/go")]
        own, fetched = (
            {root: _version_of(root) for root in roots if isdir(root / "src/fmt")}
            for roots in (usual, self._cache.glob("golang.org/toolchain@*"))
        )
        return dict([*list(own.items())[:1], *sorted(fetched.items(), key=lambda e: order(e[1]))])

    def folder_of(self, module: str, version: str) -> Path:
        """Return where the module cache unpacks a module."""
        return self._cache / f"{_escaped(module)}@{_escaped(version)}"

    def versions_of(self, module: str) -> list[str]:
        """Return the versions of a module that are in the cache, the newest first."""
        folders = (f.name.partition("@")[2] for f in self._cache.glob(f"{_escaped(module)}@v*"))
        archives = (file.stem for file in self._downloads(module).glob("v*.zip"))
        return sorted({*folders, *archives}, key=order, reverse=True)

    def copies_of(self, module: str, version: str) -> Iterator[Path]:
        """Yield a module's folder in the cache, or else a copy of its archive there."""
        archive = self._downloads(module) / f"{_escaped(version)}.zip"
        is_unfinished = isfile(archive.with_suffix(".partial"))
        if isdir(folder := self.folder_of(module, version)) and not is_unfinished:
            yield folder
        elif isfile(archive):
            top = self._context.unpacked(archive, PackageRef(PREFIX, module, version), _READ)
            yield top / f"{module}@{version}"

    def download(self, modules: list[str], version: str, scratch: Path, target: Path) -> str:
        """Unpack the first of these modules that go can get, and return its version."""
        subject = f"{modules[0]}@{version}"
        if not (go := find_program("go")):
            raise missing_client("go", "Go", subject)
        (scratch / MANIFEST).write_text("module scratch\n")  # so that go looks no higher for one
        environment = os.environ | self._client_settings(scratch)
        for module in modules:
            command = [str(go), "mod", "download", "-json", f"{module}@{version}"]
            output = self._context.run("go", command, environment, scratch, subject)
            said = json.loads(output.printed) if output.printed.startswith("{") else {}
            if "Zip" in said and not output.has_failed:
                unpack(Path(said["Zip"]), target, _READ, subject)
                return str(said["Version"])
            cause = said.get("Error") or output.errors
            if not re.search(_ABSENT, cause) or "verifying" in cause:
                raise client_failure("go", subject, cause, status_in(r": ([45]\d\d) [A-Z]", cause))
        raise UnresolvedName(f"go finds no {subject}. Check the path and the version.", subject)

    @lazy
    def _stored(self) -> dict[str, str]:
        """What `go env -w` has stored."""
        home = Path.home()
        usual = {"win32": os.environ.get("APPDATA"), "darwin": home / "Library/Application Support"}
        folder = usual.get(sys.platform) or os.environ.get("XDG_CONFIG_HOME") or home / ".config"
        file = Path(os.environ.get("GOENV") or Path(str(folder), "go/env"))
        return dict(re.findall(r"(?m)^(\w+)=(.*\S)", read_text(file))) if isfile(file) else {}

    @lazy
    def _cache(self) -> Path:
        first = self.setting("GOPATH").partition(os.pathsep)[0] or Path.home() / "go"
        return Path(self.setting("GOMODCACHE") or Path(first, "pkg/mod"))

    def _downloads(self, module: str) -> Path:
        return self._cache / f"cache/download/{_escaped(module)}/@v"

    def _client_settings(self, scratch: Path) -> dict[str, str]:
        """Return the variables that keep go to its empty folder, and to the logins it may use."""
        settings = {"GOMODCACHE": str(scratch / "cache"), "GOFLAGS": "-modcacherw", "GOWORK": "off"}
        settings |= {"GOTOOLCHAIN": "local", "GO111MODULE": "on", "GIT_TERMINAL_PROMPT": "0"}
        if self._context.may_use_logins:
            return settings
        # Without a proxy, go would contact whichever host a caller names.
        listed = re.split("[,|]", self.setting("GOPROXY") or "https://proxy.golang.org")
        proxies = ",".join(public_url(each) for each in listed if each != "direct")
        without_logins = {"NETRC": os.devnull, "GOAUTH": "off", "GONOPROXY": "none"}
        return settings | without_logins | {"GOPROXY": proxies or "off"}


def order(version: str) -> tuple[object, bool, str]:
    """Return a key that sorts versions, pseudo-versions and those of Go itself among them."""
    release, _, rest = version.removeprefix("go").partition("+")[0].partition("-")
    return version_order(release), not rest, rest


def _escaped(text: str) -> str:
    """Return a path as the module cache writes it, for file systems that ignore case."""
    return re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", text)


def _version_of(root: Path) -> str:
    text = read_text(root / "VERSION") if isfile(root / "VERSION") else ""
    return "".join(re.findall(r"^go([\w.]+)", text))
