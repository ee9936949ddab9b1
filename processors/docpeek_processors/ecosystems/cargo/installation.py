"""The user's Rust: Cargo's settings, the crates that it has downloaded, and the toolchains."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from os.path import isdir, isfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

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
from docpeek_processors.ecosystems.cargo.project import LOCK, MANIFEST, Crate, package_in
from docpeek_processors.toolkit.package_sources import (
    PUBLIC,
    missing_client,
    plain_address,
    status_in,
)
from docpeek_processors.toolkit.project_files import files_in, read_toml, shape_of, table_at

PREFIX = "cargo"
_READ = r"(?i)\.(rs|md|markdown)$|^Cargo\.toml$"  # the files that are unpacked
_CONFIGS = ("config", "config.toml")
_PUBLIC_HOSTS = ("index.crates.io", "github.com")  # after which Cargo names its folders for it
_ABSENT = r"no matching package|failed to select a version"


class Installation:
    """What Cargo knows and keeps, found without running it."""

    def __init__(self, context: PackageContext) -> None:
        self._context = context
        self._home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")

    @lazy
    def own_mirror(self) -> str:
        """The registry that the user has put in place of the public one, if any."""
        return str(_replacement(self._own_settings).get("registry", PUBLIC))

    def own_registry(self, stated: str) -> str:
        """Return the address of a registry, given that or its name, if the user has set it up."""
        return _registry(stated, self._own_settings)

    def copy_of(self, crate: Crate, beside: Path | None = None) -> tuple[Path, str] | None:
        """Return a crate's folder and its version: the pinned one, or else the latest allowed.

        Of a dependency of the crate in the folder `beside`, no archive is opened.
        """
        pin, source = crate.pin, crate.source
        copies = dict(self._vendored(crate))
        if source and source.is_direct:
            copies = copies or dict(self._direct_copies(source.addresses[0], pin.name))
            return next(
                ((folder, version or pin.version) for version, folder in copies.items()), None
            )
        copies = dict(self._downloaded(crate, beside)) | copies
        allowed = (v for v in copies if not pin.range or pin.version or pin.range.contains(v))
        if not (version := max(allowed, key=version_order, default="")):
            return None
        if (found := copies[version]).suffix == ".crate":
            found = self._context.unpacked(found, PackageRef(PREFIX, pin.name, version), _READ)
        return found, version

    def download(self, name: str, requirement: str, index: str, scratch: Path, target: Path) -> str:
        """Unpack the crate that Cargo chooses beside its lock file, and return its version."""
        subject = f"{name} {requirement}"
        if not (cargo := find_program("cargo")):
            raise missing_client("cargo", "Rust", subject)
        # Cargo obeys the settings in every folder above its own, and some of them name programs.
        above = (f for each in scratch.parents for f in files_in(each / ".cargo", _CONFIGS))
        if foreign := next((file for file in above if file.parent != self._home), None):
            message = f"cargo would obey {foreign}. Remove that, or set TMPDIR to another folder."
            raise UnresolvedName(message, name)
        wanted = f"package = {json.dumps(name)}, version = {json.dumps(requirement)}"
        environment = self._environment(scratch) | {"RUSTUP_AUTO_INSTALL": "0"}
        if index != self.own_mirror:
            registry = next(n for n, at in _registries(self._own_settings).items() if at == index)
            wanted += f", registry = {json.dumps(registry)}"
        (scratch / "lib.rs").touch()
        (scratch / MANIFEST).write_text(
            '[workspace]\n[package]\nname = "docpeek-scratch"\nversion = "0.0.0"\n'
            f'[lib]\npath = "lib.rs"\n[dependencies]\nwanted = {{ {wanted} }}\n'
        )
        command = [str(cargo), "metadata", "--format-version", "1"]
        output = self._context.run("cargo", command, environment, scratch, subject)
        if output.has_failed and re.search(rf"({_ABSENT}).*`{re.escape(name)}\b", output.errors):
            raise UnresolvedName(f"cargo finds no {subject}. Check the name and the version.", name)
        if output.has_failed:
            said = "error " + " ".join(output.errors.partition("error")[2].split())
            status = status_in(r"got ([45]\d\d)\b", output.errors)
            raise client_failure("cargo", subject, said, status)
        found = json.loads(output.printed)
        root = next(n for n in found["resolve"]["nodes"] if n["id"] == found["resolve"]["root"])
        package = next(each for each in found["packages"] if each["id"] in root["dependencies"])
        folder = Path(package["manifest_path"]).parent
        archive = folder.parents[2] / "cache" / folder.parent.name / f"{folder.name}.crate"
        unpack(archive, target, _READ, subject)
        shutil.copy(scratch / LOCK, target / LOCK)
        return str(package["version"])

    @lazy
    def _own_settings(self) -> dict[str, Any]:
        return _settings_in([self._home])

    @lazy
    def _settings(self) -> dict[str, Any]:
        """What the project's builds go by."""
        return _settings_in([self._home, *(f / ".cargo" for f in reversed(self._context.folders))])

    @lazy
    def _unpacked(self) -> dict[Path, list[str]]:
        """By each registry's folder of sources, the releases in it or among its archives."""
        found: dict[Path, list[str]] = {}
        for folder in sorted(self._home.glob("registry/*/*/")):
            if folder.parent.name in ("src", "cache"):
                names = (name.removesuffix(".crate") for name in os.listdir(folder))
                found.setdefault(self._home / "registry/src" / folder.name, []).extend(names)
        return found

    def _vendored(self, crate: Crate) -> Iterator[tuple[str, Path]]:
        """Yield the copies in the folder that the project has put in place of a crate's source."""
        address = crate.source.addresses[0] if crate.source else ""
        sources = table_at(self._settings, "source")
        key = "crates-io"
        if address:
            stated = ((n, each.get("git") or each.get("registry")) for n, each in sources.items())
            key = next(
                (n for n, url in stated if url and url.removeprefix("sparse+") in address), ""
            )
        if folder := _replacement(self._settings, key).get("directory"):
            for each in Path(folder).glob(f"{crate.pin.name}*/"):
                name, version = package_in(each)
                if name == crate.pin.name and crate.pin.version in ("", version):
                    yield version, each

    def _direct_copies(self, address: str, name: str) -> Iterator[tuple[str, Path]]:
        """Yield a path dependency's folder, or the one in the checkout of a repository's commit."""
        commit = re.search(r"#([0-9a-f]{7,})$", address)
        folders = [Path(address)] if os.path.isabs(address) else []
        for checkout in self._home.glob(f"git/checkouts/*/{commit[1][:7]}*/") if commit else ():
            manifests = (f for depth in range(4) for f in checkout.glob("*/" * depth + MANIFEST))
            folders += (file.parent for file in manifests if isfile(checkout / ".cargo-ok"))
        yield from ((package_in(f)[1], f) for f in folders if package_in(f)[0] == name)

    def _downloaded(self, crate: Crate, beside: Path | None) -> Iterator[tuple[str, Path]]:
        """Yield the versions from the crate's own registry, each with its folder or its archive."""
        pin, settings = crate.pin, self._settings
        address = _replacement(settings).get("registry", "")
        if crate.source:
            stated = crate.source.addresses[0]
            address = _registry(stated, settings) or (stated if "://" in stated else "")
        hosts = [urlsplit(address).hostname or ""] * bool(address or not crate.source)
        hosts += () if crate.source else _PUBLIC_HOSTS
        pattern = re.compile(rf"{re.escape(pin.name)}-({re.escape(pin.version) or '[0-9]+[.].*'})")
        for registry, names in self._unpacked.items():
            for found in filter(None, map(pattern.fullmatch, dict.fromkeys(names))):
                archive = self._home / "registry/cache" / registry.name / f"{found[0]}.crate"
                is_own = registry.name.rpartition("-")[0] in hosts
                if beside:
                    is_own |= registry == beside.parent and not crate.source
                elif crate.checksum and isfile(archive) and (crate.source or not is_own):
                    # One host may serve several registries, and a mirror may have been given up.
                    is_own = hashlib.sha256(archive.read_bytes()).hexdigest() == crate.checksum
                if is_own and isfile(registry / found[0] / ".cargo-ok"):
                    yield found[1], registry / found[0]
                elif is_own and not beside and isfile(archive):
                    yield found[1], archive

    def _environment(self, scratch: Path) -> dict[str, str]:
        """Return cargo's variables. Without the user's logins, it gets a home of its own."""
        if self._context.may_use_logins:
            return dict(os.environ)
        (home := scratch / "home").mkdir()
        if mirror := self.own_mirror:
            kind, plus, address = mirror.rpartition("+")
            said = json.dumps(kind + plus + public_url(address))
            text = f'source.crates-io.replace-with = "mirror"\nsource.mirror.registry = {said}\n'
            (home / "config.toml").write_text(text)
        others = {name: v for name, v in os.environ.items() if not name.startswith("CARGO_REGISTR")}
        return others | {"CARGO_HOME": str(home)}


def _settings_in(folders: list[Path]) -> dict[str, Any]:
    """Return the sources and the registries that Cargo's settings name. A later folder's win."""
    settings: dict[str, Any] = {"source": {}, "registries": {}}
    for file in (file for folder in folders for file in files_in(folder, _CONFIGS)[:1]):
        with shape_of(file):
            for table, entries in settings.items():
                for name, said in table_at(read_toml(file), table).items():
                    entries[name] = entries.get(name, {}) | said
                    if "directory" in said:
                        entries[name]["directory"] = file.parent.parent / said["directory"]
    return settings


def _registries(settings: dict[str, Any]) -> dict[str, str]:
    """Return the address of each registry, by its name."""
    named = {name: str(said.get("index", "")) for name, said in settings["registries"].items()}
    for variable, address in os.environ.items():
        if found := re.fullmatch(r"CARGO_REGISTRIES_(\w+)_INDEX", variable):
            named[found[1].lower().replace("_", "-")] = address
    return named


def _registry(stated: str, settings: dict[str, Any]) -> str:
    """Return the address of a registry that the settings have, given its name or its address."""
    for name, at in _registries(settings).items():
        if stated == name or plain_address(stated) == plain_address(at.removeprefix("sparse+")):
            return at
    return ""


def _replacement(settings: dict[str, Any], name: str = "crates-io") -> dict[str, Any]:
    """Return the table of the source that stands in the place of one."""
    sources = {n: {"registry": each} for n, each in _registries(settings).items()}
    sources |= settings["source"]
    for _ in sources:
        name = sources.get(name, {}).get("replace-with", name)
    return dict(sources.get(name, {})) if name != "crates-io" else {}


def standard_library(folders: list[Path]) -> tuple[Path, str]:
    """Return the folder that holds the source of `std` and `core`, and the version of Rust."""
    for toolchain in toolchains(folders):
        if isdir((library := toolchain / "lib/rustlib/src/rust/library") / "std"):
            stated = toolchain / "lib/rustlib/multirust-channel-manifest.toml"
            text = read_text(stated) if isfile(stated) else os.path.realpath(library)
            found = re.search(r'(?:\[pkg\.rustc\]\s*version = "|/rustc-)(\d[\d.]*\d)', text)
            return library, found[1] if found else ""
    raise UnresolvedName("its source is not installed. Run: rustup component add rust-src")


def toolchains(folders: list[Path]) -> Iterator[Path]:
    """Yield the folder of the project's Rust toolchain, without running any program."""
    home = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
    default = read_toml(home / "settings.toml").get("default_toolchain")
    chosen = os.environ.get("RUSTUP_TOOLCHAIN") or next(_channels(folders), default)
    installed = sorted(home.glob("toolchains/*"))
    yield from (path for path in installed if f"{path.name}-".startswith(f"{chosen}-"))
    if compiler := find_program("rustc"):  # one that a system's packages installed
        yield compiler.resolve().parent.parent


def _channels(folders: list[Path]) -> Iterator[str]:
    """Yield the toolchains that the project's files ask for, the nearest first."""
    for folder in folders:
        for path in files_in(folder, ("rust-toolchain", "rust-toolchain.toml")):
            with shape_of(path):
                text = read_text(path).strip()
                yield read_toml(path)["toolchain"].get("channel", "") if "[" in text else text
