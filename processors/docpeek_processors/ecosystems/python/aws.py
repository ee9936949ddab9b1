"""The ecosystem of AWS's services, whose descriptions come with botocore."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from docpeek.plugin import lazy_pattern, some_of
from docpeek.plugin.packages import (
    Ecosystem,
    InvalidRequest,
    PackageContext,
    PackageFiles,
    VersionRequest,
)
from docpeek_processors.ecosystems.python import Python

_CARRIER = "botocore"
_SERVICES_MAX = 3  # beside one package
_OPERATION = lazy_pattern(r"[a-z]+(_[a-z\d]+)+|([A-Z][a-z\d]+){2,}")  # `put_object` or `PutObject`
_CHUNK = 1 << 16  # bytes


class Aws(Ecosystem):
    """One service of AWS, as `aws:s3`. Its version is that of the botocore that describes it."""

    prefix = processor = "aws"
    has_shortcut = True
    order = 1000  # a bare name is never a service's

    def __init__(self, context: PackageContext) -> None:
        super().__init__(context)
        self._python = Python(context)

    def installed(self, name: str, wanted: VersionRequest) -> PackageFiles:
        files = self._python.installed(_CARRIER, wanted)
        return _service(name, files) if wanted.admits(files.version) else files

    def index_for(self, name: str, wanted: VersionRequest) -> str:
        return self._python.index_for(_CARRIER, wanted)

    def fetch(self, name: str, wanted: VersionRequest) -> PackageFiles:
        return _service(name, self._python.fetch(_CARRIER, wanted))


def services_asked_for(
    files: PackageFiles, terms: Sequence[str], context: PackageContext
) -> list[str]:
    """Return the location of each service that a term names, or whose operation it names."""
    if not (terms and (data := _data_folder(files))):
        return []
    known = {folder.name.replace("-", "_"): folder.name for folder in data.glob("*/")}
    words = re.findall(r"\w+", " ".join(terms).lower().replace("-", "_"))
    names = list(dict.fromkeys(known[word] for word in words if word in known))
    operation = terms[0].removeprefix("client.").rstrip("()")
    if not names and _OPERATION.fullmatch(operation):
        names = list(_offering(data, operation))
    if names[_SERVICES_MAX:]:
        others = some_of(names[_SERVICES_MAX:])
        context.warn(
            "other-services", f"These services fit too, and were not searched: {others}. Name one."
        )
    version = f"@{files.version}" * (files.name == _CARRIER)
    return [f"{Aws.prefix}:{name}{version}" for name in names[:_SERVICES_MAX]]


def _offering(data: Path, operation: str) -> Iterator[str]:
    """Yield the services that have an operation, the one with the largest description first."""
    name = f'"name":"{operation.replace("_", "")}"'.lower().encode()
    files = filter(None, map(_description, data.glob("*/")))
    for file in sorted(files, key=lambda file: (-file.stat().st_size, file)):
        try:
            is_offered = name in _operations_in(file).lower()
        except (OSError, EOFError, zlib.error):
            is_offered = True  # opening it will tell the user what is wrong
        if is_offered:
            yield file.parent.parent.name


def _operations_in(file: Path) -> bytes:
    """Return the start of a description, which has its operations and is a fraction of it."""
    start = b""
    with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as stream:
        while b'"shapes":' not in start[-_CHUNK - 10 :] and (more := stream.read(_CHUNK)):
            start += more
    return start.partition(b'"shapes":')[0].replace(b'": "', b'":"')


def _data_folder(files: PackageFiles) -> Path | None:
    homes = filter(None, files.details.get("folders", "").split("\n"))
    folders = (Path(each, _CARRIER, "data") for each in homes)
    return next((folder for folder in folders if folder.is_dir()), None)


def _description(service: Path) -> Path | None:
    """Return the file that describes the newest version of a service's API."""
    return max(service.glob("*/service-2.json*"), default=None)


def _service(name: str, botocore: PackageFiles) -> PackageFiles:
    data = _data_folder(botocore)
    if not (file := data and _description(data / name.lower().replace("_", "-"))):
        from difflib import get_close_matches

        near = get_close_matches(name, [folder.name for folder in data.glob("*/")] if data else [])
        advice = "Give the name that boto3.client takes."
        advice = f"Did you mean {' or '.join(near)}?" if near else advice
        raise InvalidRequest(f"botocore {botocore.version} has no service {name!r}. {advice}")
    details = {"file": str(file)}
    return PackageFiles(file.parent.parent.name, botocore.version, f"{file} describes it", details)
