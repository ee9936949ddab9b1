"""Asking a remote repository through the user's own git: its refs, a commit's tree, some blobs.

git works in an empty bare repository. Nothing is checked out, so no hook or filter runs.
"""

import contextlib
import json
import math
import os
import re
import shutil
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from docpeek.fetching import remote
from docpeek.fetching.policy import check_address
from docpeek.model import limits, urls
from docpeek.model.errors import InvalidRequest, LimitExceeded, Problem, SiteUnavailable
from docpeek.model.memo import lazy, lazy_pattern
from docpeek.model.programs import find_program
from docpeek.packages.clients import cause_in, run_client
from docpeek.sites.context import Context

PATIENCE_SECONDS = 8  # for a repository that the user did not name to list its tags

_SCHEMES = ("https", "http", "ssh", "git", "file")
_REMOTE = "docpeek"
_NEVER_ASK = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
# git sets these for its hooks. They would point it at the user's own repository.
_OF_ANOTHER_REPOSITORY = lazy_pattern(
    r"GIT_((COMMON_)?DIR|WORK_TREE|\w*_FILE|\w*OBJECT_DIRECTOR\w+|NAMESPACE|QUARANTINE_PATH|PREFIX)"
)
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.bigFileThreshold": str(limits.PAGE.most),  # a larger file is never held in memory
    "credential.interactive": "false",
    "fetch.unpackLimit": "1",  # one file arrives, whose size can be watched
    "fetch.negotiationAlgorithm": "noop",
    "maintenance.auto": "false",
}
# A repository on this machine would otherwise send every file of the commit.
_LOCAL_SERVER = (
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
)
# What git's words mean: the pattern, the code and the advice
_FAILURES = (
    (
        r"could not read (Username|Password)|Authentication failed|error: 40[13]|denied|Host key",
        "refused",
        "Check the address, and that git ls-remote reads it without asking for a login",
    ),
    (r"error: 429", "rate-limited", "Try again later"),
    (r"error: 5\d\d", "server-error", "Try again later"),
    (r"error: 30\d", "bad-redirect", "Give the address to which it has moved"),
    (
        r"not our ref|unadvertised|find remote ref",
        "not-found",
        "Check the commit, or add --refresh",
    ),
    (r"not found|not appear to be a git|not valid: is this", "not-found", "Check the address"),
    (r"dumb http", "unreachable", "Clone it, and give the folder as the location"),
    (r"(?i)certificate", "bad-certificate", "Check git's setting http.sslCAInfo"),
    (r"", "unreachable", "Check the address, the network and any proxy"),
)

_Settings = list[tuple[str, str]]  # a key may come several times


class TreeEntry(NamedTuple):
    """One file of a commit."""

    mode: str
    blob: str

    @property
    def is_plain(self) -> bool:
        return not (self.is_link or self.is_submodule)

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


class _Reach(NamedTuple):
    """What the guards have found out about a remote's address."""

    is_private: bool
    is_near: bool  # whether it is on this machine, where asking again costs nothing
    settings: _Settings  # that hold git to the address that was checked


class Remote:
    """One repository, for one query. The policy is checked before git first starts."""

    def __init__(self, url: str, context: Context, patience: float = math.inf) -> None:
        """`patience` is how many seconds the server has to list its refs."""
        policy, scheme = context.policy, url.partition("://")[0]
        if scheme not in _SCHEMES:
            raise InvalidRequest(f"git+{scheme} is not read. Use one of: {', '.join(_SCHEMES)}.")
        self.url = _without_login(url)
        self.location = f"git+{self.url}"
        policy.check(self.location, private=scheme == "git")  # which cannot be held to an address
        has_login = scheme == "ssh" or "@" in urlsplit(url).netloc
        policy.require(policy.logins or not has_login, "repositories by SSH or a login", "[hosts]")
        self.context, self._given, self._patience = context, url, patience
        self._fetcher, self._commits = context.fetcher, set[str]()
        self._fetcher.credentials.given_urls.add(url)

    @property
    def is_private(self) -> bool:
        """Whether it is at a private address."""
        return self._reach.is_private

    def refs(self, age_max: float = math.inf) -> dict[str, str]:
        """Return the commit of each tag and branch by its full name. `age_max` is in seconds."""
        return self._listed(["--tags", "--heads", _REMOTE], age_max)

    def commit_of(self, ref: str) -> str | None:
        """Return the commit of a ref that is no tag or branch, such as `HEAD`."""
        return self._listed([_REMOTE, ref], math.inf).get(ref)

    def commit_starting(self, digits: str) -> str | None:
        """Return the commit whose name starts so. That takes the history, but without any files."""
        cache, key = self._fetcher.cache, f"commit {self.location} {digits}"
        if found := cache.read(key):
            return found[1].decode()
        self._git("init", "--bare", "--quiet", "--template=")
        self._fetch("tree:0", _REMOTE, "refs/heads/*:refs/heads/*")
        named = re.findall(rf"(?m)^{digits}\w*".encode(), self._git("rev-list", "--all"))
        self._start_over()
        if len(named) != 1:
            return None
        cache.write(key, {"url": self.location, "root": self.location}, named[0])
        return str(named[0].decode())

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        """Return all files of a commit by their paths. Their contents are not fetched."""
        cache, root = self._fetcher.cache, f"{self.location}@{commit}"
        if found := cache.read(f"tree {root}"):
            self.context.policy.check(root, private=found[0]["private"])
            listed = found[1]
        else:
            self._fetch_commit(commit)
            listed = self._git("ls-tree", "-r", "-z", commit)
            header = {"url": root, "root": root, "private": self.is_private}
            cache.write(f"tree {root}", header, listed)
        rows = re.findall(r"(?s)(\d+) \w+ (\w+)\t(.*?)\0", listed.decode(errors="replace"))
        return {path: TreeEntry(mode, blob) for mode, blob, path in rows}

    def blobs(self, commit: str, wanted: Collection[str]) -> dict[str, bytes]:
        """Return some blobs of a commit by their IDs, but none that is over a page's limit."""
        if not wanted:
            return {}
        self._fetch_commit(commit)
        try:  # cat-file would ask for them one by one
            given = "".join(f"{blob}\n" for blob in wanted).encode()
            self._fetch("blob:none", "--stdin", _REMOTE, given=given)
        except LimitExceeded:  # a tree has no sizes, so only the server can leave a huge one out
            self._start_over()
            self._fetch_commit(commit, f"blob:limit={limits.PAGE.most + 1}")
        listed = self._git("cat-file", "--batch-check", "--batch-all-objects").splitlines()
        rows = (row for row in map(bytes.split, listed) if row[0].decode() in wanted)
        sizes = {row[0]: int(row[2]) for row in rows if int(row[2]) <= limits.PAGE.most}
        limits.UNPACKED.check(sum(sizes.values()), self.location)
        data, at, found = self._git("cat-file", "--batch", given=b"\n".join(sizes)), 0, {}
        for blob, size in sizes.items():
            start = data.index(b"\n", at) + 1
            found[blob.decode()], at = data[start : start + size], start + size + 1
        return found

    def _listed(self, arguments: list[str], age_max: float) -> dict[str, str]:
        """Return what `ls-remote` lists. Refs can move, so that is only as fresh as a page."""
        fetcher, key = self._fetcher, f"refs {self.location} {arguments}"
        header, body = fetcher.cache.read(key) or ({"time": -math.inf}, b"")
        lifetime = fetcher.loopback_fresh_seconds if header.get("near") else fetcher.fresh_seconds
        oldest = fetcher.query.started - (0 if fetcher.refresh else min(lifetime, age_max))
        if body:
            self.context.policy.check(self.location, private=header["private"])
        if not (body and self._is_offline) and header["time"] < oldest:
            try:
                listed = self._git("ls-remote", *arguments, patience=self._patience)
            except SiteUnavailable as error:
                if not body or error.code in ("refused", "not-found") or fetcher.refresh:
                    raise
                fact = f"Its tags and branches are as they were {remote.age(header['time'])} ago."
                fetcher.query.warn(Problem("stale-cache", f"{error} {fact}", self.location))
            else:
                # An annotated tag is followed by its commit, under the same name with `^{}`.
                rows = re.findall(r"(?m)^(\w+)\t([^^\s]+)", listed.decode(errors="replace"))
                body = json.dumps({name: commit for commit, name in rows}).encode()
                facts = {"time": time.time(), "near": self._reach.is_near}
                names = {"url": self.location, "root": self.location, "private": self.is_private}
                fetcher.cache.write(key, facts | names, body)
        return dict(json.loads(body))

    @property
    def _is_offline(self) -> bool:
        return self._fetcher.offline and not urls.is_local(self.url)

    def _fetch_commit(self, commit: str, leaving_out: str = "blob:none") -> None:
        """Fetch a commit and its folders, without its history or the files that a filter names."""
        if commit in self._commits:
            return
        kind = "sha256" if len(commit) == 64 else "sha1"
        self._git("init", "--bare", "--quiet", "--template=", f"--object-format={kind}")
        try:
            self._fetch(leaving_out, "--depth=1", _REMOTE, commit)
        except SiteUnavailable as error:
            # An older server sends only what is asked for by a ref's name.
            refs = self.refs() if "unadvertised" in str(error) else {}
            if not (names := [name for name in refs if refs[name] == commit]):
                raise
            self._fetch(leaving_out, "--depth=1", _REMOTE, names[0])
        self._commits.add(commit)

    def _fetch(self, leaving_out: str, *arguments: str, given: bytes = b"") -> None:
        flags = "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"
        self._git("fetch", f"--filter={leaving_out}", *flags, *arguments, given=given)

    def _start_over(self) -> None:
        """Drop all that has been fetched."""
        shutil.rmtree(self._scratch / "git", ignore_errors=True)
        self._commits.clear()

    def _git(self, *arguments: str, given: bytes = b"", patience: float = math.inf) -> bytes:
        """Run git, once the guards have let the remote's address pass."""
        if self._is_offline:
            raise SiteUnavailable(
                f"{self.location} is not in the cache as far as this needs, and this query is "
                "offline. Ask once without --offline.",
                self.location,
                "offline",
            )
        return self._run(arguments, self._reach.settings, given, patience)

    def _run(
        self, arguments: Collection[str], settings: _Settings, given: bytes, patience: float
    ) -> bytes:
        query, subject, end = self._fetcher.query, self.location, time.monotonic() + patience
        if not (git := find_program("git")):
            message = f"{subject} cannot be read, since git is not on the PATH. Install git."
            raise SiteUnavailable(message, subject)

        def check_waiting() -> None:
            query.check_waiting(subject)
            if time.monotonic() > end:
                message = f"{subject} did not answer within {patience:g} s. Try again later."
                raise SiteUnavailable(message, subject, "timeout")

        query.report_progress(f"Asking git for {subject}")
        command, environment = [str(git), *arguments], self._environment(settings)
        has_failed, printed, errors = run_client(
            command, environment, self._scratch, subject, check_waiting, given
        )
        if has_failed:
            code, advice = next(rest for words, *rest in _FAILURES if re.search(words, errors))
            message = f"git could not read {self.url}: {cause_in(errors)}. {advice}."
            raise SiteUnavailable(message, subject, code)
        return printed

    def _environment(self, settings: _Settings) -> dict[str, str]:
        """Return git's variables. Its settings go there, where other users cannot see a login."""
        policy, scratch = self.context.policy, str(self._scratch)
        variables = {n: v for n, v in os.environ.items() if not _OF_ANOTHER_REPOSITORY.fullmatch(n)}
        settings = [*_SETTINGS.items(), *settings, (f"remote.{_REMOTE}.url", self._given)]
        if not policy.logins:  # a team's server lends nobody its own helpers, keys or .netrc
            variables = {n: v for n, v in variables.items() if not n.startswith("GIT_CONFIG")}
            variables |= dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "USERPROFILE"), scratch)
            variables |= {"GIT_CONFIG_NOSYSTEM": "1", "NETRC": os.devnull}
        first = int(variables.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return {
            **variables,
            **_NEVER_ASK,
            "GIT_CONFIG_COUNT": str(first + len(settings)),
            "GIT_DIR": os.path.join(scratch, "git"),
            "GIT_ALLOW_PROTOCOL": ":".join(s for s in _SCHEMES if policy.paths or s != "file"),
            "LC_ALL": "C",
        }

    @lazy
    def _scratch(self) -> Path:
        import tempfile

        folder = tempfile.TemporaryDirectory(prefix="docpeek-", ignore_cleanup_errors=True)
        return Path(self._fetcher.cleanups.enter_context(folder))

    @lazy
    def _reach(self) -> _Reach:
        """Check the address that git will contact, which the user's `insteadOf` may change."""
        import socket

        policy, url = self.context.policy, self.url
        if policy.logins:
            url = self._run(["ls-remote", "--get-url", _REMOTE], [], b"", math.inf).decode().strip()
        if urls.is_local(url) or os.path.isabs(url):
            return _Reach(False, True, [(f"remote.{_REMOTE}.uploadpack", _LOCAL_SERVER)])
        from docpeek.fetching.connections import is_loopback, is_proxied

        parts, addresses = urlsplit(url), list[str]()
        with contextlib.suppress(OSError, UnicodeError):  # a proxy or ssh may still know the name
            found = socket.getaddrinfo(parts.hostname or "", None, type=socket.SOCK_STREAM)
            addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
        if not (addresses or policy.private or is_proxied(url)):
            message = f"{self.url} cannot be reached: its host name is unknown. Check the address."
            raise SiteUnavailable(message, self.location)
        checked = [check_address(ip, self.url, private_allowed=policy.private) for ip in addresses]
        seconds = math.ceil(self.context.settings.deadline_seconds * 2)
        # It then ends by itself, should docpeek be killed while a server stalls.
        settings = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", str(seconds))]
        if policy.hosts or not (policy.private and policy.logins):
            port = parts.port or (443 if parts.scheme == "https" else 80)
            places = ",".join(f"[{ip}]" if ":" in ip else ip for ip in addresses)
            pinned = f"{parts.hostname}:{port}:{places}" * bool(places)
            settings += [("http.followRedirects", "false"), ("http.curloptResolve", pinned)]
        if not policy.logins:
            headers = self._fetcher.credentials.headers_for(url, use_netrc=False)
            settings += [("http.extraHeader", f"{n}: {value}") for n, value in headers.items()]
        return _Reach(bool(checked) and all(checked), any(map(is_loopback, addresses)), settings)


def _without_login(url: str) -> str:
    """Return a repository's URL in one spelling. SSH's user is a part of the address."""
    scheme, _, rest = url.partition("://")
    if scheme == "file":
        if urls.origin(canonical := urls.canonical(url)) != "file://" and os.name != "nt":
            raise InvalidRequest(f"{canonical} names another machine. Write git+file:///path.")
        return canonical
    user = re.match(r"\w[\w.-]*@", rest) if scheme == "ssh" else None
    as_web = urls.canonical(url if urls.is_remote(url) else f"https://{rest}")
    if not re.match(r"[\w\[]", rest := as_web.partition("://")[2]):  # ssh would take an option
        raise InvalidRequest(f"{urls.public(url)!r} names no host. Check the address.")
    return f"{scheme}://{user[0] if user else ''}{rest}"
