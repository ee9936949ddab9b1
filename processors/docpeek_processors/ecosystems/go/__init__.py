"""The ecosystem of Go: a project's modules, the module cache, and the standard library."""

import functools
import re
from collections.abc import Iterable, Iterator
from os.path import isdir, isfile
from pathlib import Path

from docpeek.plugin import lazy_pattern
from docpeek.plugin.packages import (
    Ecosystem,
    PackageContext,
    PackageFiles,
    PackageRef,
    Pin,
    Release,
    UnresolvedName,
    VersionRequest,
    read_text,
)
from docpeek_processors.ecosystems.go.installation import PREFIX, Installation
from docpeek_processors.ecosystems.go.project import (
    WORKSPACE,
    Module,
    Project,
    members_of,
    stated_in,
)
from docpeek_processors.toolkit.go_modules import (
    MANIFEST,
    STANDARD,
    is_internal,
    is_standard,
    module_of,
    module_path,
    usual_name,
)
from docpeek_processors.toolkit.package_sources import direct_refusal, direct_source, first_meaning
from docpeek_processors.toolkit.source_files import write_places

_ALIAS = lazy_pattern(r'(?m)^(?:import)?[ \t]+([a-z]\w*) +"([\w./~-]+)"')
_FRAME = lazy_pattern(r"/pkg/mod/([\w./!~-]+)@v[^\s:]+\.go:\d+")


class Go(Ecosystem):
    """Go's packages, each by its import path. One stands for those below it in its module too."""

    prefix = processor = PREFIX
    has_shortcut = True
    has_sites = False
    manifests = (MANIFEST, WORKSPACE)
    code_suffixes = (".go",)
    package_manifests = (MANIFEST,)
    package_files = r"(?!(.*/)?(testdata|vendor)/).*(\.go|/go\.mod)"
    variables = """
        GOROOT GOPATH GOMODCACHE GOENV GOWORK GOFLAGS GOPROXY GOPRIVATE GONOPROXY GOSUMDB GONOSUMDB
        GOINSECURE GOAUTH GOOS GOARCH
        """
    name_pattern = r"\w[\w.~-]*(?:/\w[\w.~-]*)*"
    order = 15

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._go = Installation(context)
        self._project = Project(context.folders, self._go)

    def expects(self, name: str) -> bool:
        """Return whether it is a standard package, in a project that has Go."""
        return self.is_in_use and bool(self._standard_packages(name))

    def dependencies(self, folder: Path) -> list[str]:
        """Return the direct requirements, or else the standard library."""
        files = [file] if isfile(file := folder / MANIFEST) else members_of(folder / WORKSPACE)
        required = (each for file in files for each in stated_in(file, "require"))
        paths = dict.fromkeys(each.words[0] for each in required if not each.is_indirect)
        return [f"{PREFIX}:{path}" for path in paths or [STANDARD] * bool(files)]

    def pin(self, name: str) -> Pin | None:
        if not self._project.modules:
            return None
        path = self._meanings(name)[0]
        if module := self._module(path)[1]:
            return Pin(module.version, module.origin, path, is_indirect=module.is_indirect)
        if self._standard_packages(path) and (root := self._project.toolchain):
            return Pin(self._go.toolchains[root], root, path, is_indirect=True)
        return None

    def package_for(self, name: str) -> str:
        """Return the import path that a short name stands for, and warn if it may be another."""
        return first_meaning(name, PREFIX, self._meanings(name), self.context)

    def package_in(self, folder: Path) -> PackageFiles | None:
        if not (path := isfile(folder / MANIFEST) and module_path(read_text(folder / MANIFEST))):
            return None
        details = {"folder": str(folder), "dependencies": write_places({path: folder})}
        return PackageFiles(path, "", "", details)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        for module, version, home in self._copies(path := self._meanings(name)[0], wanted):
            if isdir(folder := home / path.removeprefix(module).lstrip("/")):
                return self._files(path, version, f"it is in {folder}", module, home)
        raise UnresolvedName("it is neither vendored nor in the module cache")

    def import_names(self, files: PackageFiles) -> list[str]:
        return [usual_name(files.name)]

    def import_aliases(self, code: str) -> Iterable[tuple[str, str]]:
        return ((name, usual_name(path)) for name, path in _ALIAS.findall(code))

    def packages_in_trace(self, text: str) -> list[str]:
        paths = _FRAME.findall(text.replace("\\", "/"))
        return list(dict.fromkeys(re.sub("!(.)", lambda c: c[1].upper(), each) for each in paths))

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        module = self._module(path := self._meanings(name)[0])[1]
        if module and not (module.version or wanted.version):
            if isdir(module.source):
                raise UnresolvedName(
                    f"{module.source} has no package {path}. Check its path.", name
                )
            raise direct_refusal(path, direct_source(module.source, module.origin))
        if not module and is_standard(path):
            raise UnresolvedName(self._why_not_standard(path, wanted), name)
        return self._go.setting("GOPROXY")

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        path, version = self._meanings(name)[0], re.sub(r"^(?=\d+(\.|$))", "v", wanted.version)
        own, module = self._module(path)
        # By the module that go is asked for, the one whose path the package has
        modules = {each: each for each in _prefixes(path)}
        if module and module.version == version:
            modules = {module.source: own}
        asked = next(iter(modules))
        release = Release(PackageRef(PREFIX, asked, version), self.index_for(name, wanted))
        download = functools.partial(self._go.download, list(modules), version or "latest")
        top, version = self.context.release_folder(release, download)
        for source, own in modules.items():
            if isdir((home := top / f"{source}@{version}") / path.removeprefix(own).lstrip("/")):
                return self._files(path, version, "go fetched it", own, home)
        raise UnresolvedName(f"Version {version} of its module has no package {path}.", name)

    def _module(self, path: str) -> tuple[str, Module | None]:
        """Return the project's module that a package is in, after that module's path."""
        own = module_of(path, self._project.modules) or ""
        return own, self._project.modules.get(own)

    def _meanings(self, name: str) -> list[str]:
        """Return the import paths that a name such as `cobra` may mean, the likeliest first."""
        if not is_standard(name) or self._module(name)[1]:
            return [name]
        head, slash, rest = name.partition("/")
        named = {
            path + slash + rest: module.is_indirect
            for path, module in self._project.modules.items()
            if head in (usual_name(path), re.sub(r"/v\d+$", "", path).rpartition("/")[2])
        }
        direct = [path for path, is_indirect in named.items() if not is_indirect]
        meanings = [*direct, *self._standard_packages(name)] or list(named) or [name]
        return sorted(meanings, key=lambda path: path != name)

    def _standard_packages(self, name: str) -> list[str]:
        """Return the standard package with an import path, or else those with that name."""
        root = self._project.toolchain if self.context.may_read_project else None
        if not (root and is_standard(name)) or is_internal(name):
            return []
        if name == STANDARD or isdir((source := root / "src") / name):
            return [name]
        found = (each.relative_to(source).as_posix() for each in source.glob(f"*/{name}/"))
        return sorted(each for each in found if not (is_internal(each) or each.startswith("cmd/")))

    def _why_not_standard(self, path: str, wanted: VersionRequest) -> str:
        advice = "For a module, give its whole path, as in go:github.com/spf13/cobra."
        if not self.context.may_read_project:
            return f"This server reads no standard library of Go. {advice}"
        if not (root := self._project.toolchain):
            return f"Go is not installed. For {path}, install it or set GOROOT. {advice}"
        if not wanted.admits(version := self._go.toolchains[root]):
            return f"The installed Go is {version}. For {wanted.text}, install that and set GOROOT."
        return f"{path} is neither a package of Go {version} nor in the project's go.mod. {advice}"

    def _copies(self, path: str, wanted: VersionRequest) -> Iterator[tuple[str, str, Path]]:
        """Yield the path, the version and the folder of each module that may hold a package."""
        (own, module), go = self._module(path), self._go
        if module and wanted.admits(module.version):
            if self._project.folder_of(own, module) != go.folder_of(module.source, module.version):
                yield own, module.version, self._project.folder_of(own, module)
            for home in go.copies_of(module.source, module.version) if module.version else ():
                yield own, module.version, home
        elif not module and is_standard(path):
            for root in filter(None, [self._project.toolchain, *go.toolchains]):
                if wanted.admits(go.toolchains[root]):
                    yield STANDARD * (path == STANDARD), go.toolchains[root], root / "src"
        elif wanted.version:
            for each in _prefixes(path):
                for version in filter(wanted.admits, go.versions_of(each)):
                    yield from ((each, version, home) for home in go.copies_of(each, version))

    def _files(self, path: str, version: str, found: str, module: str, home: Path) -> PackageFiles:
        """Return a package's files, with the folders of the modules that it may lead into."""
        project, root = self._project, self._project.toolchain
        details = {"folder": str(home / path.removeprefix(module).lstrip("/"))}
        places = {module or STANDARD: home}
        if root and self.context.may_read_project:
            places.setdefault(STANDARD, root / "src")
        if project.vendor and home.is_relative_to(project.vendor):
            places[""], details["vendored"] = project.vendor, "yes"
        required = stated_in(home / MANIFEST, "require") if self.context.may_read_project else ()
        modules = {e.words[0]: Module(e.words[1], home, e.words[0]) for e in required if module}
        if (own := project.modules.get(module)) and own.version == version:
            is_near = (*modules, *(each for each in project.modules if each.startswith(f"{path}/")))
            modules |= {each: project.modules[each] for each in is_near if each in project.modules}
        places |= {other: project.folder_of(other, each) for other, each in modules.items()}
        details["dependencies"] = write_places({n: f for n, f in places.items() if isdir(f)})
        return PackageFiles(path, version, found, details)


def _prefixes(path: str) -> list[str]:
    """Return the paths that the module of a package may have, the longest first."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 0, -1)]
