"""Reading a git repository's address, as users, lock files and packages' metadata write it."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from docpeek.model import urls
from docpeek.model.memo import lazy_pattern

FORGES = r"(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)"
_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
# The labels of the links that lead to a repository on any host
_LABEL = r"(?i)(source|code|repo|git|scm)"
# The path of a page on a forge: the repository's, and perhaps a branch and a folder or a file
_FORGE_PAGE = lazy_pattern(
    r"(?P<path>/[^/]+/.+?)(?:/-)?"
    r"(?:/(?:tree|src(?:/branch)?)/[^/]+(?P<folder>/.*)?"
    r"|/(?:blob|issues|releases|wikis?|pulls?|discussions|archive|tags|commits?|actions)(?:/.*)?)?"
)
# The first `@` that does not start a folder's name, as it does in `node_modules/@types`
_WITH_REF = lazy_pattern(r"(?P<url>\w+://[^/]*/.*?[^/])(?:@(?P<ref>.*))?")


class Repository(NamedTuple):
    """A git repository, and the place in it that is meant."""

    url: str  # as git takes it, with any login
    ref: str = ""  # a commit, a tag or a branch
    folder: str = ""  # of one package among several

    @property
    def is_fixed(self) -> bool:
        """Whether its ref is a commit, and so cannot move."""
        return bool(re.fullmatch(urls.COMMIT, self.ref))


def parse_repository(address: str) -> Repository | None:
    """Return what an address means that is known to be git's, or None if it is malformed.

    pip puts a ref after `@`, and npm after `#`. Cargo and uv put it in the query, and the locked
    commit after `#`.
    """
    address = re.sub(r"^(scm:git:|git\+)", "", address.strip())
    address = re.sub(  # `github:owner/name`
        rf"^({'|'.join(_SHORTHANDS)}):(?=\w)", lambda m: f"https://{_SHORTHANDS[m[1]]}/", address
    )
    # `git@host:owner/name`, which some write after a scheme too
    address = re.sub(r"^(?:ssh://)?([\w.-]+@[\w.-]+):(?!\d+/)/?", r"ssh://\1/", address)
    address = re.sub(  # how Yarn and pnpm lock a commit on GitHub
        r"^https://codeload\.(github\.com/[^/]+/[^/]+)/tar\.gz/", r"https://\1@", address
    )
    rest, _, fragment = address.partition("#")
    rest, _, query = rest.partition("?")
    if not (parts := _WITH_REF.fullmatch(rest.rstrip("/").replace("/@@", "@@"))):
        return None
    fragment = re.sub(r"(^|&)path:", r"\1subdirectory=", fragment)  # pnpm's
    said = dict(parse_qsl(f"{query}&{fragment}".replace("+", "%2B"), keep_blank_values=True))
    bare = next((key for key, value in said.items() if not value and ":" not in key), "")
    stated = (said.get(key) for key in ("commit", "rev", "tag", "branch", "head"))
    ref = bare or next(filter(None, stated), unquote(parts["ref"] or ""))
    return Repository(parts["url"], ref, plain_folder(said.get("subdirectory", "")))


def plain_folder(folder: str) -> str:
    """Return a folder of a repository without dots and slashes at its ends."""
    return "/".join(name for name in folder.replace("\\", "/").split("/") if name not in ("", "."))


def repository_among(links: Sequence[tuple[str, str]]) -> Repository | None:
    """Return the repository among a package's links, each a label and an address.

    A package's author chose them. So none leads to a folder of the user's, or gets their SSH keys.
    """
    found: list[tuple[bool, int, Repository]] = []
    for label, link in links:
        if not (repository := parse_repository(link.partition("#")[0])):
            continue
        url = re.sub(r"^(?:ssh|git)://(?:[^/]*@)?([^/:]+)(?::\d+)?", r"https://\1", repository.url)
        if not urls.is_remote(url := urls.public(url)):
            continue
        origin = urls.origin(url)
        page = _FORGE_PAGE.fullmatch(url.removeprefix(origin))
        is_named = bool(re.match(_LABEL, label)) or url.endswith(".git")
        is_on_forge = page and re.fullmatch(rf"https?://{FORGES}", origin)
        if is_named or (is_on_forge and not url.startswith(f"{origin}/sponsors/")):
            folder = plain_folder(page["folder"] or "") if page and is_named else ""
            url = origin + page["path"] if page else url
            found.append((not is_named, len(found), Repository(url, "", folder)))
    return min(found)[2] if found else None
