"""Packages in a project, and an index on loopback that the real pip and npm can use."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

from helpers import write
from servers import reply


def distribution(name, version, files, metadata=""):
    """The files of a wheel, which are also those of its installation."""
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    whole = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return whole | {f"{info}/RECORD": "".join(f"{path},,\n" for path in whole)}


def install_python(name, files, version="1.0", metadata="", environment=".venv"):
    write(Path(environment), {"pyvenv.cfg": "version = 3.11.7\n"})
    folder = Path(environment, "lib/python3.11/site-packages").absolute()
    return write(folder, distribution(name, version, files, metadata))


def npm_files(name, files, version="1.0.0", **fields):
    return files | {"package.json": json.dumps({"name": name, "version": version, **fields})}


def install_npm(name, files, version="1.0.0", home="node_modules", **fields):
    return write(Path(home, name).absolute(), npm_files(name, files, version, **fields))


def declare(folder=".", **fields):
    write(Path(folder), {"package.json": json.dumps(fields)})


def wheel(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return data.getvalue()


def tarball(files):
    """A value that is a `Path` makes a symbolic link."""
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for path, content in files.items():
            member, body = tarfile.TarInfo(f"package/{path}"), b""
            if isinstance(content, Path):
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
            else:
                member.size = len(body := content.encode())
            archive.addfile(member, io.BytesIO(body))
    return data.getvalue()


class PackageIndex:
    def __init__(self, web):
        self.web, self._links, self._releases = web, {}, {}

    def add_wheel(self, name, files, version="1.0", metadata=""):
        file = f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
        self.add_file(name, file, wheel(distribution(name, version, files, metadata)))

    def add_file(self, name, file, body):
        self._links[name] = self._links.get(name, "") + f'<a href="/files/{file}">{file}</a>'
        self.web.routes[f"/simple/{name}/"] = reply(200, f"<!DOCTYPE html>{self._links[name]}")
        self.web.routes[f"/files/{file}"] = reply(200, body)

    def add_npm(self, name, files, version="1.0.0", **fields):
        whole = npm_files(name, files, version, **fields)
        self.add_tarball(json.loads(whole["package.json"]), tarball(whole))

    def add_tarball(self, manifest, body):
        name, version = manifest["name"], manifest["version"]
        self.web.routes[path := f"/files/{name}-{version}.tgz"] = reply(200, body)
        versions = self._releases.setdefault(name, {})
        versions[version] = manifest | {"dist": {"tarball": self.web.url + path}}
        listing = {"name": name, "versions": versions, "dist-tags": {"latest": version}}
        for slash in ("%2f", "%2F"):
            self.web.routes[f"/{name.replace('/', slash)}"] = reply(
                200, json.dumps(listing), {"Content-Type": "application/json"}
            )
