"""One commit of a repository, and the folders in the cache that hold some of its files.

Only the files' bytes are taken. A link is written as a copy of its target, if the commit has that.
"""

import contextlib
import json
import math
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import quote

from docpeek.fetching.cache import find_package, package_draft, store_package
from docpeek.fetching.locks import locks_beside
from docpeek.fetching.reader import Reader
from docpeek.model import limits, urls
from docpeek.model.errors import InvalidRequest, LimitExceeded, SiteUnavailable
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint
from docpeek.model.text import some_of
from docpeek.packages.archives import UNSAFE_PATH
from docpeek.packages.git import Remote, TreeEntry
from docpeek.packages.versions import version_order

_FILES, _FACTS = "files", "facts.json"
_LFS_POINTER = b"version https://git-lfs"
_LINKS_MAX = 5  # that may lead to one another
_NEAR_REFS = 8

Value = TypeVar("Value")


class Snapshot(NamedTuple):
    """Some of a commit's files, in the cache."""

    top: Path
    unread: Mapping[str, str]  # by its path, why a file that was wanted is not there
    is_private: bool


class Choice(NamedTuple):
    """The files that a snapshot is to have."""

    paths: Collection[str]
    empty: Collection[str] = ()  # made without content, so that a reader sees that they exist
    # Returns the further files that those need, given their contents
    needed_by: Callable[[Mapping[str, bytes]], Iterable[str]] = lambda files: ()


class Commit:
    """A commit, of which only what is asked for is fetched."""

    def __init__(self, remote: Remote, name: str) -> None:
        self.remote, self.name, self.context = remote, name, remote.context

    def root(self, folder: str = "") -> str:
        """Return the location of a folder at this commit. Raise if it would lead out of that."""
        if UNSAFE_PATH.search(folder):
            raise InvalidRequest(f"{folder!r} is no folder of a repository. Leave out any `..`.")
        return urls.canonical(f"{self.remote.location}@{self.name}/{quote(folder)}").rstrip("/")

    @lazy
    def files(self) -> dict[str, TreeEntry]:
        """All of its visible files, by their paths."""
        tree = self.remote.tree(self.name).items()
        return {p: e for p, e in tree if not (urls.is_hidden(p) or UNSAFE_PATH.search(p))}

    def below(self, folder: str) -> Iterator[str]:
        """Yield the paths of the files below a folder, as seen from there."""
        start = f"{folder}/" * bool(folder)
        return (path.removeprefix(start) for path in self.files if path.startswith(start))

    def remember(self, topic: str, build: Callable[[], Value]) -> Value:
        """Return the plain data that `build` makes of the commit, which is cached."""
        root = self.root()
        reader = Reader(self.context.fetcher, root, private=True, site_key=root)
        return reader.remember(topic, lambda _: build())

    def cached(self, folder: str, purpose: str) -> Snapshot | None:
        """Return a snapshot if the cache has it. A commit never changes, so that is current."""
        if not (home := find_package(self.context.fetcher.cache, self.root(folder), purpose)):
            return None
        with contextlib.suppress(OSError, ValueError):
            snapshot = Snapshot(home / _FILES, *json.loads((home / _FACTS).read_bytes()))
            self.context.policy.check(self.root(), private=snapshot.is_private)
            return snapshot
        return None

    def snapshot(self, folder: str, purpose: str, choose: Callable[[], Choice]) -> Snapshot:
        """Return the files that are chosen for a purpose and a folder, fetched unless cached."""
        cache, root = self.context.fetcher.cache, self.root(folder)
        if found := self.cached(folder, purpose):
            return found
        with locks_beside(cache).hold(f"{purpose} {root}", root, self.context.query):
            if found := self.cached(folder, purpose):  # another caller was quicker
                return found
            choice, unread = choose(), dict[str, str]()
            try:
                limits.FILES.check(len(choice.paths) + len(choice.empty), root)
                bodies = self._read(choice.paths, folder, unread)
                bodies |= self._read(set(choice.needed_by(bodies)) - {*choice.paths}, folder, {})
            except LimitExceeded as error:
                advice = "To read one folder of it, add #subdirectory=FOLDER."
                raise error.reworded(f"{error} {advice}") from None
            facts = unread, bool(bodies) and self.remote.is_private
            with package_draft(cache) as draft:
                # `.git` marks the top for whatever looks for a project's files further up.
                for path, body in (dict.fromkeys([".git", *choice.empty], b"") | bodies).items():
                    checkpoint()
                    (file := draft / _FILES / path).parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(body)
                (draft / _FACTS).write_text(json.dumps(facts))
                home = store_package(cache, root, purpose, draft, replaces=True)
        return Snapshot(home / _FILES, *facts)

    def _read(
        self, paths: Collection[str], folder: str, unread: dict[str, str]
    ) -> dict[str, bytes]:
        """Return the contents of a folder's files. `unread` gets why any of them is left out."""
        found, targets = {}, {path: path for path in paths}
        for _ in range(_LINKS_MAX):
            entries = {path: self.files[target] for path, target in targets.items()}
            wanted = {each.blob for each in entries.values() if not each.is_submodule}
            blobs, linked = self.remote.blobs(self.name, wanted), {}
            for path, entry in entries.items():
                if entry.is_submodule:
                    unread[path] = "a repository of its own"
                elif (body := blobs.get(entry.blob)) is None:
                    unread[path] = f"over {limits.PAGE.most:,} bytes"
                elif entry.is_link:
                    above, written = posixpath.dirname(targets[path]), body.decode(errors="replace")
                    linked[path] = posixpath.normpath(posixpath.join(above, written))
                    unread[path] = "a link that leads to no visible file of the repository"
                    if any(self.below(linked[path])):
                        unread[path] = f"a link to the folder {linked[path]}"
                        if is_within(posixpath.dirname(linked[path]), folder):  # read where it is
                            del unread[path]
                elif body.startswith(_LFS_POINTER):
                    unread[path] = "kept in Git LFS"
                else:
                    found[path] = body
                    unread.pop(path, None)
            targets = {path: target for path, target in linked.items() if target in self.files}
        limits.UNPACKED.check(sum(map(len, found.values())), self.root())
        return found


def is_within(path: str, folder: str) -> bool:
    """Return whether a commit's path is a folder or lies below it. The top folder is ""."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def commit_at(remote: Remote, ref: str) -> tuple[Commit, str]:
    """Return the commit that a ref starts with, and the path that follows it after a slash."""
    if whole := re.fullmatch(rf"({urls.COMMIT})(?:/(.*))?", ref, re.IGNORECASE):
        return Commit(remote, whole[1].lower()), whole[2] or ""
    ref, parts = ref or "HEAD", ref.split("/")
    is_unlisted = re.fullmatch(r"HEAD|refs/(?!tags/|heads/)[\w./-]+", ref)
    if is_unlisted and (commit := remote.commit_of(ref)):
        return Commit(remote, commit), ""
    for age_max in (math.inf, 0):  # it may be newer than the cache
        refs = remote.refs(age_max)
        for end in range(len(parts), 0, -1):
            if commit := _commit_named("/".join(parts[:end]), refs):
                return Commit(remote, commit), "/".join(parts[end:])
    if re.fullmatch(r"[0-9a-f]{7,}", ref) and (commit := remote.commit_starting(ref)):
        return Commit(remote, commit), ""
    raise _unknown_ref(remote, ref, refs)


def _commit_named(name: str, refs: Mapping[str, str]) -> str | None:
    """Return the commit of a tag, else of a branch, else the one of theirs that starts so."""
    named = (refs.get(start + name) for start in ("", "refs/tags/", "refs/heads/"))
    started = {commit for commit in refs.values() if len(name) > 6 and commit.startswith(name)}
    return next(filter(None, named), started.pop() if len(started) == 1 else None)


def short_names(refs: Iterable[str], kind: str = "") -> list[str]:
    """Return the names of the refs of a kind, "tags" or "heads", or else of all."""
    return [name.split("/", 2)[2] for name in refs if name.startswith(f"refs/{kind}")]


def _unknown_ref(remote: Remote, ref: str, refs: Iterable[str]) -> SiteUnavailable:
    from rapidfuzz import fuzz

    def nearness(name: str) -> tuple[bool, int, float, object]:
        numbers, asked = (re.findall(r"\d+", each) for each in (name, ref))
        shared = len(posixpath.commonprefix([numbers, asked]))
        return ref in name, shared, fuzz.ratio(ref, name), version_order(".".join(numbers))

    near = sorted(short_names(refs), key=nearness, reverse=True)[:_NEAR_REFS]
    advice = f"The nearest are: {some_of(near, _NEAR_REFS)}." if near else "It has none."
    message = f"{remote.url} has no tag, branch or commit {ref!r}. {advice}"
    return SiteUnavailable(message, remote.location, "not-found")
