"""The distributions that are installed in an environment, read without running anything."""

import json
import os
import re
from collections.abc import Container, Iterable, Sequence
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from docpeek.model import urls
from docpeek.packages.links import Links
from docpeek.packages.project_files import shape_of
from docpeek.settings.reading import is_file, read_text

_BUILD_SCRIPTS = ("setup", "conftest", "noxfile", "build", "hatch_build", "pdm_build")


class InstalledDistribution(NamedTuple):
    name: str
    version: str
    links: Links
    folders: list[str]  # where its modules are looked for
    modules: list[str]
    metadata: str  # the path of that file
    url: str  # the folder, repository or archive that it came from; none if it is an index's


def find_installed(name: str, folders: Sequence[str]) -> InstalledDistribution | None:
    """The distribution of that name, else the one that provides a module of that name."""
    named = map(_describe, distributions(name=name, path=list(folders)))
    # Most names that are asked for are not there, and describing every distribution is slow.
    mention = re.compile(rf"(?m)^{re.escape(name.partition('.')[0])}\b|\.pth,")
    others = distributions(path=list(folders))
    likely = (d for d in others if mention.search(d.read_text("RECORD") or name))
    providing = (found for found in map(_describe, likely) if name in found.modules)
    return next(named, None) or next(providing, None)


def links_in(project_urls: Iterable[str], home_page: str | None) -> Links:
    parts = (link.partition(",") for link in project_urls)
    links = [(label.strip(), url.strip()) for label, _, url in parts]
    return [*links, *([("Homepage", home_page)] if home_page else [])]


def _describe(distribution: Distribution) -> InstalledDistribution:
    metadata = distribution.metadata
    name, version, home_page = (
        "".join(metadata.get_all(key, [""])[:1]) for key in ("Name", "Version", "Home-page")
    )
    home = Path(str(distribution.locate_file("")))
    files = dict.fromkeys(
        line.partition(",")[0] for line in (distribution.read_text("RECORD") or "").splitlines()
    )
    url, is_editable = _direct_url(distribution, home)
    sources, editable = _editable(name, home, files, url if is_editable else "")
    # What an editable install has of its own, beside the packages, only loads them.
    code = (f for f in files if f.endswith((".py", ".pyi")) and not re.match(r"_[^/]*editable", f))
    modules = [*editable, *(_top_module(file, files) for file in code)]
    modules = modules or (distribution.read_text("top_level.txt") or "").split()
    public = [
        m
        for m in dict.fromkeys(modules)
        if all(map(str.isidentifier, m.split("."))) and not m.startswith("__") and m != "tests"
    ]
    return InstalledDistribution(
        canonicalize_name(name),
        version,
        links_in(metadata.get_all("Project-URL", []), home_page),
        [*map(str, sources), str(home)],
        public,
        next((str(home / file) for file in files if re.fullmatch(r"[^/]+/METADATA", file)), ""),
        url,
    )


def _direct_url(distribution: Distribution, home: Path) -> tuple[str, bool]:
    """Return where the distribution came from, if no index, and whether it is read in place."""
    if not home.name.endswith("-packages"):  # as after `setup.py develop`
        return home.as_uri(), False
    # conda's packages name the folder in which they were built.
    if (distribution.read_text("INSTALLER") or "").strip() == "conda":
        return "", False
    with shape_of(home / f"{distribution.name}-{distribution.version}.dist-info/direct_url.json"):
        said = json.loads(distribution.read_text("direct_url.json") or "{}")
        return said.get("url", ""), bool(said.get("dir_info", {}).get("editable"))


def _editable(
    name: str, home: Path, files: Iterable[str], url: str
) -> tuple[list[Path], list[str]]:
    """Return the folders and modules of an editable install, which only says where they are."""
    folders: list[Path] = []
    modules: list[str] = []
    for path in (home / file for file in files if re.search(r"\.pth$|^__editable__.*\.py$", file)):
        text = read_text(path) if is_file(path) else ""
        for line in filter(None, map(str.strip, text.split("\n") if path.suffix == ".pth" else ())):
            if os.path.isdir(folder := home / line):
                folders.append(folder)
                modules += _modules_in(folder, name)
        mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", text))
        for module, place in re.findall(r"'([\w.]+)': '([^']+)'", mapping):
            folders.append(Path(place).joinpath(*[".."] * len(module.split("."))).resolve())
            modules.append(module)
    if not modules and urls.is_local(url):  # an import hook of another kind finds them
        project = urls.to_path(url)
        folders = [project / "src" if os.path.isdir(project / "src") else project]
        modules = _modules_in(folders[0], name)
    return list(dict.fromkeys(folders)), modules


def _modules_in(folder: Path, name: str) -> list[str]:
    """Return the distribution's modules in a folder that may hold the rest of its project too."""
    entries = sorted(path for path in folder.glob("[!.]*") if path.suffix in ("", ".py"))
    code = [path for path in entries if path.suffix or os.path.isdir(path)]
    if folder.name == "src":  # only in that one is everything code
        return [path.stem for path in code]
    namesakes = [p.stem for p in code if canonicalize_name(p.stem) == canonicalize_name(name)]
    packages = [p.stem for p in code if is_file(p / "__init__.py") and p.stem != "tests"]
    lone = [p.stem for p in code if p.suffix and p.stem not in _BUILD_SCRIPTS]
    return [*namesakes, *packages] or lone


def _top_module(file: str, files: Container[str]) -> str:
    """The outermost package that is this distribution's own: others may share a namespace."""
    parts = file.rpartition(".")[0].split("/")
    starts = ("/".join(parts[:end]) for end in range(1, len(parts)))
    owned = (s for s in starts if f"{s}/__init__.py" in files or f"{s}/__init__.pyi" in files)
    return next(owned, "/".join(parts)).replace("/", ".")
