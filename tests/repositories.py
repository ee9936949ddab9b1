"""Real git repositories, and a server on loopback that offers them through git's own backend."""

import base64
import os
import subprocess
from pathlib import Path

from helpers import tool, write
from servers import reply


class Repository:
    def __init__(self, folder, url):
        self.folder, self.url = Path(folder), url
        self.folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        return tool("git", "-C", self.folder, *arguments).strip()

    def commit(self, files, *tags):
        """Commit some files, tag that, and return the commit."""
        write(self.folder, files)
        self.git("add", "--all", "--force")
        self.git("commit", "--allow-empty", "--message", "A change")
        for tag in tags:
            self.git("tag", "--force", "--annotate", "--message", tag, tag)
        return self.git("rev-parse", "HEAD")

    def at(self, ref):
        return f"git+{self.url}@{ref}"


class Forge:
    """Serves every repository below a folder. `login` is the one that it demands, if any."""

    def __init__(self, web, folder):
        self.web, self.folder, self.login = web, Path(folder), None
        self.sent = 0  # bytes
        web.routes["*"] = self.answer

    def create(self, name):
        return Repository(self.folder / name, f"{self.web.url}/{name}")

    def stand_in_for(self, start):
        """Have the user's git come here for the addresses that start so."""
        tool("git", "config", "--global", "--add", f"url.{self.web.url}/.insteadOf", start)

    def answer(self, handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        expected = self.login and f"Basic {base64.b64encode(self.login.encode()).decode()}"
        if expected and handler.headers["Authorization"] != expected:
            return reply(401, headers={"WWW-Authenticate": 'Basic realm="git"'})(handler)
        path, _, query = handler.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": handler.headers.get("Git-Protocol", ""),
            "PATH_INFO": path.replace(".git/", "/"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": handler.command,
            "CONTENT_TYPE": handler.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": handler.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=variables, capture_output=True
        )
        head, _, data = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.sent += len(data)
        return reply(int(headers.pop("Status", "200")[:3]), data, headers)(handler)
