"""The ecosystem of Rust: a crate's source where Cargo has left it, and its built documentation."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator
from os.path import isdir, isfile
from pathlib import Path

from docpeek.plugin import lazy_pattern, urls
from docpeek.plugin.packages import (
    CandidateSite,
    Ecosystem,
    PackageContext,
    PackageFiles,
    PackageRef,
    Pin,
    Release,
    Repository,
    UnresolvedName,
    VersionRange,
    VersionRequest,
    plain_folder,
    public_url,
    read_text,
)
from docpeek_processors.ecosystems.cargo.installation import (
    PREFIX,
    Installation,
    standard_library,
    toolchains,
)
from docpeek_processors.ecosystems.cargo.project import (
    LOCK,
    MANIFEST,
    Crate,
    crates_below,
    declared_in,
    package_in,
    package_table,
    project_crate,
    version_range,
)
from docpeek_processors.toolkit.package_sources import (
    decisive_source,
    direct_refusal,
    index_refusal,
)
from docpeek_processors.toolkit.project_files import read_json, read_toml, shape_of, table_at
from docpeek_processors.toolkit.source_files import write_places

_STANDARD_CRATES = ("std", "core", "alloc", "proc_macro", "test")
_ALIAS = lazy_pattern(r"(?m)^(?:pub )?(?:use|extern crate) +([\w:]+) +as +(\w+);")
_FRAME = lazy_pattern(r"/registry/src/[^/\s]+/([\w-]+?)-\d+\.\d+\.\d+[^/\s]*/\S+\.rs:\d+")


class Cargo(Ecosystem):
    """Rust's crates."""

    prefix = processor = PREFIX
    site_prefix = "crate"
    has_shortcut = True
    manifests = (MANIFEST,)
    code_suffixes = (".rs",)
    package_manifests = (MANIFEST,)
    package_files = r"(?!(tests|benches|target)/).*\.rs"
    variables = """
        CARGO_HOME CARGO_TARGET_DIR CARGO_REGISTR* CARGO_HTTP_* CARGO_NET_* RUSTUP_HOME
        RUSTUP_TOOLCHAIN
        """
    order = 30

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._cargo = Installation(context)
        self._crate = functools.cache(lambda name: project_crate(name, context.folders))

    @staticmethod
    def normalize(name: str) -> str:
        return name.replace("_", "-")

    def expects(self, name: str) -> bool:
        return name in _STANDARD_CRATES[:3] and self.is_in_use

    def dependencies(self, folder: Path) -> list[str]:
        """Return each crate's source if that is on this machine, or else a public one's site."""
        return list(self._locations(folder, "dependencies"))

    def optional_dependencies(self, folder: Path) -> list[str]:
        return list(self._locations(folder, "dev-dependencies", "build-dependencies"))

    def pin(self, name: str) -> Pin | None:
        return crate.pin if (crate := self._crate(name)) else None

    def parse_range(self, text: str) -> VersionRange:
        return version_range(text)

    def doc_sites(self, name: str, wanted: VersionRequest) -> Iterator[CandidateSite]:
        """Yield the documentation on this machine, then that on the host for public crates."""
        context, steps, crate = self.context, self.context.steps, self._crate(name)
        source = decisive_source([crate.source if crate else None], wanted)
        # The version of a crate that is being worked on may have changed since it was built.
        built = VersionRequest() if source and source.is_direct and not wanted.is_asked else wanted
        may_look = context.may_read_project and context.may_read_paths
        if folder := may_look and _built_docs(name, built, context.folders):
            steps.append(f"Built documentation: {folder}")
            yield CandidateSite(str(folder))
        host = context.settings.crate_docs.rstrip("/")
        # The host documents the public registry, or else one of its own.
        if source and (source.is_direct or urls.origin(source.addresses[0]) != urls.origin(host)):
            place = public_url(source.addresses[0])
            steps.append(f"Crate documentation: the project's crate comes from {place}")
            return
        # The host redirects to the library's own folder, whose name may differ from the package's.
        steps.append(f"Crate documentation: {host}/{name}/latest/")
        yield CandidateSite(f"{host}/{name}/latest/", dead_end=f"{host}/crate/")

    def version_folders(self, wanted: VersionRequest) -> list[str]:
        """Return the version, then its series as `~1.28`: docs.rs reads `1.28` as `^1.28`."""
        series = re.match(r"\d+(\.\d+)?", wanted.version)
        exact = [] if series and series[0] == wanted.version else [wanted.version]
        return [*exact, *([f"~{series[0]}"] if series else [])]

    def links(self, files: PackageFiles) -> list[tuple[str, str]]:
        said = package_table(Path(files.details["folder"]))
        return [
            (key, said[key]) for key in ("repository", "homepage") if isinstance(said.get(key), str)
        ]

    def repository(self, files: PackageFiles) -> Repository | None:
        """Return the manifest's repository, at the commit and the folder that Cargo published."""
        if not (found := super().repository(files)):
            return None
        with shape_of(path := Path(files.details["folder"], ".cargo_vcs_info.json")):
            said = read_json(path)
            commit, folder = table_at(said, "git").get("sha1", ""), said.get("path_in_vcs")
            return Repository(found.url, str(commit), plain_folder(folder or found.folder))

    def git_dependency(self, name: str) -> Repository | None:
        return crate.source.repository if (crate := self._crate(name)) and crate.source else None

    def package_in(self, folder: Path) -> PackageFiles | None:
        name, version = package_in(folder)
        details = {"folder": str(folder)} if any(folder.rglob("*.rs")) else {}
        return PackageFiles(name, version, "", details) if name else None

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        crate = self._crate(name)
        if not crate and name in _STANDARD_CRATES:
            folder, version = standard_library(self.context.folders)
            places = write_places(
                {each: folder / each for each in _STANDARD_CRATES if each != name}
            )
            details = {"folder": str(folder / name), "dependencies": places}
            return PackageFiles(name, version, f"it is in {folder}", details)
        if not (crate or wanted.text):
            raise UnresolvedName("the project does not use it")
        crate = crate or Crate(Pin("", Path(), name), None)
        is_other = wanted.is_asked and not wanted.admits(crate.pin.version)
        if is_other:
            pin = Pin("", Path(), crate.pin.name, VersionRange(wanted.text, wanted.admits))
            crate = Crate(pin, decisive_source([crate.source], wanted))
        if not (found := self._cargo.copy_of(crate)):
            raise UnresolvedName("Cargo has not downloaded it. Run cargo fetch")
        lock = crate.pin.origin if crate.pin.origin.name == LOCK else None
        return self._files(crate.pin.name, *found, f"it is in {found[0]}", lock)

    def import_names(self, files: PackageFiles) -> list[str]:
        library = table_at(read_toml(Path(files.details["folder"], MANIFEST)), "lib")
        return [library.get("name", files.name.replace("-", "_"))]

    def import_aliases(self, code: str) -> Iterable[tuple[str, str]]:
        return ((name, path.replace("::", ".")) for path, name in _ALIAS.findall(code))

    def packages_in_trace(self, text: str) -> list[str]:
        return list(dict.fromkeys(_FRAME.findall(text.replace("\\", "/"))))

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        if not (crate := self._crate(name)) and name in _STANDARD_CRATES:
            raise UnresolvedName(
                f"The source of {name} {wanted.text or 'is a part of Rust that'} is not installed. "
                f"Run: rustup component add rust-src. For its documentation, write crate:{name}.",
                name,
            )
        if not (source := decisive_source([crate.source if crate else None], wanted)):
            return self._cargo.own_mirror
        if source.is_direct:
            raise direct_refusal(name, source)
        if not (registry := self._cargo.own_registry(source.addresses[0])):
            advice = "name that registry in Cargo's config.toml in your home folder"
            raise index_refusal(name, source, source.addresses[0], advice)
        return registry

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        index = self.index_for(name, wanted)
        is_range = wanted.range or not wanted.version
        # Cargo's own notation has commas between the clauses of a range.
        requirement = re.sub(" +", ", ", wanted.text or "*") if is_range else f"={wanted.public}"
        release = Release(PackageRef(PREFIX, name, wanted.text), index)
        download = functools.partial(self._cargo.download, name, requirement, index)
        folder, version = self.context.release_folder(release, download)
        return self._files(name, folder, version, "cargo fetched it", folder / LOCK)

    def _locations(self, folder: Path, *kinds: str) -> Iterator[str]:
        for name, declared in declared_in(folder, kinds).items():
            crate = self._crate(name)
            if crate and self._cargo.copy_of(crate):
                yield f"{PREFIX}:{name}"
            elif not declared.source:
                yield f"{self.site_prefix}:{name}"

    def _files(
        self, name: str, folder: Path, version: str, evidence: str, lock: Path | None
    ) -> PackageFiles:
        """Return a crate's files, with the folders of the crates that it may take names from."""
        places: dict[str, Path] = {}
        if self.context.may_read_project:
            for key, crate in crates_below(name, version, folder, lock).items():
                own = (
                    self._crate(crate.pin.name) if crate.source and crate.source.is_direct else None
                )
                if found := self._cargo.copy_of(own or crate, beside=folder):
                    places[key] = found[0]
            with contextlib.suppress(UnresolvedName):
                library = standard_library(self.context.folders)[0]
                places |= {
                    each: library / each for each in _STANDARD_CRATES if isdir(library / each)
                }
        details = {"folder": str(folder), "dependencies": write_places(places)}
        return PackageFiles(name, version, evidence, details)


def _built_docs(name: str, wanted: VersionRequest, folders: list[Path]) -> Path | None:
    """Return the crate's documentation on this machine, if it has the wanted version."""
    if name in _STANDARD_CRATES:
        homes = [toolchain / "share/doc/rust/html" for toolchain in toolchains(folders)]
    else:
        target = os.environ.get("CARGO_TARGET_DIR", "target")
        homes = [folder / target / "doc" for folder in folders]
    for folder in (home / name.replace("-", "_") for home in homes):
        if isfile(page := folder / "index.html"):
            stated = re.search(r'class="version">(?:Version )?([^<\s]+)', read_text(page))
            if wanted.admits(stated[1] if stated else ""):
                return folder
    return None
