"""Python packages, read from their source and stubs. Nothing is imported."""

import email
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docpeek.plugin import Detection, Reader, Start, urls
from docpeek.plugin.apis import SourceLanguage
from docpeek_processors.languages.python.docstrings import parameter_docs
from docpeek_processors.toolkit.file_kinds import MARKDOWN
from docpeek_processors.toolkit.shipped_manual import ManualFolder, manual_folders, shipped_manual

if TYPE_CHECKING:
    from docpeek.plugin.code import CodeSyntax, Environment
    from docpeek_processors.languages.python.modules import Modules

_PROJECT_FILES = {"pyproject.toml", "setup.py", "setup.cfg", "conf.py", "package.json"}


def _probe(start: Start, reader: Reader) -> Detection | None:
    """Recognise a folder that is a package: it has `__init__.py`, or mostly Python modules."""
    if start.page or not (urls.is_local(start.url) and urls.to_path(start.url).name.isidentifier()):
        return None
    folder, names = urls.to_path(start.url), set(reader.names_in(start.url))
    if not (is_marked := bool(names & {"__init__.py", "__init__.pyi"})):
        code = [] if names & _PROJECT_FILES else reader.files(".py", ".pyi", folder=start.url)
        if not code or len(code) <= len(reader.files(*MARKDOWN, ".html", ".rst", folder=start.url)):
            return None
    parts = [folder.name]
    for above in folder.parents:
        if not os.path.exists(above / "__init__.py"):
            break
        parts.insert(0, above.name)
    name = ".".join(parts)
    details = {"modules": name, "folders": str(above) if above.name == "site-packages" else ""}
    evidence = "the folder holds " + ("__init__.py" if is_marked else "Python modules")
    return Detection(start.url, evidence, name, details=details)


def _open(site: Detection, reader: Reader) -> "Modules":
    from docpeek_processors.languages.python.modules import Modules

    return Modules(site, reader)


def _manual_folders(site: Detection, reader: Reader) -> list[ManualFolder]:
    modules = _open(site, reader)

    def real(folder: str) -> str:  # the environment may be a link, and no link leads out of a root
        return urls.from_path(urls.to_path(folder).resolve())

    return [
        inside
        for root in modules.roots
        for folder in map(real, modules.folders_of(root))
        for inside in manual_folders(folder, "" if urls.is_local(site.root) else f"{root}/")
    ]


def _readme(site: Detection, reader: Reader) -> bytes:
    """Return the README with which a distribution's metadata ends, if it is Markdown."""
    path = site.details.get("metadata")
    if not (file := path and reader.outside().get(urls.from_path(Path(path)))):
        return b""
    head, _, body = file.body.replace(b"\r\n", b"\n").partition(b"\n\n")
    kind = str(email.message_from_bytes(head).get("Description-Content-Type"))
    return body if kind.startswith("text/markdown") else b""


def _readable(text: str) -> str:
    from docpeek_processors.languages.python.readable import readable

    return readable(text)


def _code() -> "CodeSyntax":
    from docpeek_processors.languages.python.references import SYNTAX

    return SYNTAX


def _environment(*arguments: Any) -> "Environment":
    from docpeek_processors.languages.python.environment import ProjectModules

    return ProjectModules(*arguments)


LANGUAGE = SourceLanguage(
    description="a Python package's source and Markdown, as installed:NAME, pypi:NAME or a folder",
    domain="py",
    open=_open,
    parameter_docs=parameter_docs,
    readable=_readable,
    probe=_probe,
    order=65,
    manual=shipped_manual(_manual_folders, _readme),
    code=_code,
    environment=_environment,
)
