"""The ecosystem of manual pages: those that are on this machine's manual path."""

import contextlib
import os
import re
from pathlib import Path

from docpeek.plugin import lazy_pattern, some_of
from docpeek.plugin.packages import (
    Ecosystem,
    PackageFiles,
    UnresolvedName,
    VersionRequest,
    find_program,
    lazy,
)
from docpeek_processors.toolkit.manual_files import (
    PREFIX,
    PageFile,
    as_words,
    is_of_family,
    pages_in,
    read_directly,
    read_page,
    version_of,
)

_CONFIGURATIONS = ("/etc/manpath.config", "/etc/man_db.conf", "/etc/man.conf")
_CONFIGURED = lazy_pattern(r"(?im)^(?:MANDATORY_)?MANPATH[ \t]+(\S+)")
_USUAL_FOLDERS = ("/usr/local/share/man", "/usr/share/man")


class Man(Ecosystem):
    """Manual pages. A name is a page with those that are named after it, and no name is all."""

    prefix = processor = PREFIX
    has_shortcut = has_page_list = True
    has_sites = False
    variables = "MANPATH"
    name_pattern = r"(?:\w[\w.+-]*(?:::\w[\w.+-]*)*)?"
    order = 90

    def has_command(self, name: str) -> bool:
        """Return whether a command has a page, unless it is a script that a package brought."""
        if not any(p.name == name and p.section[0] in "18" for p in self._pages(name)):
            return False
        with contextlib.suppress(OSError), open(find_program(name) or os.devnull, "rb") as program:
            return not re.match(rb"#!.*\b(python|node)", program.readline(200))
        return True

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        pages = self._pages(name)
        if not any(is_of_family(page.name, name) for page in pages):
            raise UnresolvedName("it has no manual page")
        main = next((page for page in pages if page.name == name), None)
        source = read_page(main.path, self._folders, read_directly) if main else None
        text = as_words(source.text) if source else ""
        # Its files and guides, such as gitignore(5), are those that it refers to.
        cited = set(re.findall(rf"(?<![\w.-])({re.escape(name)}[\w.-]+) ?\(?[57]\b", text))
        details = {"folder": os.pathsep.join(map(str, self._folders)), "name": name}
        details["cited"] = " ".join(sorted(cited))
        evidence = f"it is in {source.file}" if source else f"it is in {details['folder']}"
        return PackageFiles(name, version_of(text), evidence, details)

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        """Raise why the installed pages will not do, since no others are fetched."""
        if not self.context.may_read_project:
            message = "This server does not read manual pages. Its operator can allow that with "
            raise UnresolvedName(f"{message}--allow-installed.", name)
        try:
            version = self.installed(name, wanted).version
        except UnresolvedName:
            folders = some_of(list(map(str, self._folders))) or "no folder that exists"
            missing = f"No manual page is called {name}" if name else "There are no manual pages"
            message = f"{missing} on the manual path, which has {folders}. Install the program "
            raise UnresolvedName(f"{message}with its pages, or set MANPATH.", name) from None
        stated = f"is of version {version}" if version else "states no version"
        message = f"The installed page of {name} {stated}, and no other is fetched. Leave the "
        raise UnresolvedName(f"{message}version out, or give the path of that page's file.", name)

    def _pages(self, start: str) -> list[PageFile]:
        return pages_in(self._folders, _names_in, start)

    @lazy
    def _folders(self) -> list[Path]:
        """The manual path. An empty part of `MANPATH` stands for the usual folders."""
        parts = os.environ.get("MANPATH", "").split(os.pathsep)
        folders = (each for part in parts for each in ([part] if part else _default_folders()))
        real = dict.fromkeys(map(os.path.realpath, filter(os.path.isdir, folders)))
        return list(map(Path, real))


def _default_folders() -> list[str]:
    """Return the folders beside those of the `PATH`, and then those that man is set up with."""
    programs = map(Path, filter(os.path.isabs, os.get_exec_path()))
    folders = [str(each.parent / below) for each in programs for below in ("man", "share/man")]
    for file in _CONFIGURATIONS:
        with contextlib.suppress(OSError):
            folders += _CONFIGURED.findall(Path(file).read_text("utf-8", "replace"))
    return [*folders, *_USUAL_FOLDERS]


def _names_in(folder: Path) -> list[str]:
    with contextlib.suppress(OSError):  # the processor says what cannot be read
        return os.listdir(folder)
    return []
