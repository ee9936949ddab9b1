"""Finding what a name means when code writes it otherwise than the site lists it."""

import re
from typing import TYPE_CHECKING

from docpeek.analysis.identifiers import (
    is_import_alias,
    lookup_key,
    normalize_separators,
    strip_decoration,
)
from docpeek.model import limits
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.query import checkpoint
from docpeek.sites.lineage import lineage_of, may_inherit
from docpeek.sites.site import Site, entry_named

if TYPE_CHECKING:
    import regex

_DEPTH_MAX = 12  # parts of a name
_ONE_WORD = r"[^\W_]+"
OWNERS_MAX = 4  # a short name may fit several; each costs a page
_PLACEHOLDER = r"(?<![a-z])<[\w-]+>"  # after a small letter, it is a type's argument


def resolve(site: Site, name: str) -> list[SiteEntry]:
    """Return the entries that document exactly this name, through any aliases and bases.

    A page that fails on the way costs a warning.
    """
    language, bare = site.names.language, strip_decoration(name)
    dotted = ".".join(language.parts(bare)) if language.separator == "." else bare
    for spelling in dict.fromkeys([name, bare, dotted]):
        try:
            if found := (
                _named(site, spelling)
                or spelt_as(site, spelling)
                or _directly(site, spelling)
                or _followed(site, spelling)
                or through_aliases(site, spelling)
                or fitting(site, spelling, _ONE_WORD)
            ):
                return found
        except DocpeekError as error:
            site.context.query.skip(error.problem)
    return []


def _named(site: Site, name: str) -> list[SiteEntry]:
    """Return the entries of a name. A heading yields to the object that its title stands for."""
    named = site.names.named(name)
    is_heading = named and not site.names.objects_named(name)
    return (through_aliases(site, name) if is_heading else []) or named


def through_aliases(site: Site, name: str) -> list[SiteEntry]:
    """Return the entries that an alias leads to, as `res.send` does to `Response.send`."""
    found = (_followed(site, each) for each in site.names.language.expansions(name))
    return next(filter(None, found), [])


def spelt_as(site: Site, term: str, *, may_guess: bool = False) -> list[SiteEntry]:
    """Return the objects for which the site's language has a spelling that fits the term."""
    fits = []
    for url, pattern, words in site.names.language.spellings:
        checkpoint()
        match = all(word in term for word in words) and _spelt(pattern, term)
        if match and (may_guess or not match.lastindex):
            fits.append((match.re.groups, url))
    fewest = min(fits)[0] if fits else 0
    return [e for groups, url in fits if groups == fewest for e in site.names.objects_at(url)]


def _spelt(pattern: str, term: str) -> "regex.Match[str] | None":
    """Match a term with a pattern in limited time, since an imported index brings its own."""
    import regex

    try:
        return regex.fullmatch(pattern, term, timeout=limits.PATTERN_TIME.most)
    except TimeoutError:
        raise limits.PATTERN_TIME.error("One of the site's spellings of a name") from None


def _directly(site: Site, name: str) -> list[SiteEntry]:
    """Return what the processor's shortcut finds, which knows names that no catalogue lists."""
    near = site.narrowed([name])
    if not near:
        return []
    return spelt_as(near, name) or _followed(near, near.names.language.aliases.get(name, [name])[0])


def owners_named(site: Site, name: str) -> list[SiteEntry]:
    """Return the objects that a name may stand for when a member follows it."""
    entries = [entry for entry in _followed(site, name, is_owner=True) if not entry.is_parameter]
    # An option that is called like a module has no members, and nor has a class's constructor.
    return [e for e in entries if e.domain != "std" and e.role != "constructor"] or entries


def fitting(site: Site, name: str, filling: str) -> list[SiteEntry]:
    """Return the entry whose placeholders the name fills, such as `CMAKE_<LANG>_FLAGS`."""
    fits = []
    for entry in site.names.with_part("<"):
        fixed = re.split(_PLACEHOLDER, _without_role(entry))
        may_fit = entry.is_object and 1 < len(fixed) < 5 and any(fixed) and len(name) < 200
        if may_fit and re.fullmatch(filling.join(map(re.escape, fixed)), name):
            fits.append((len("".join(fixed)), entry))
    return [max(fits, key=lambda fit: fit[0])[1]] if fits else []


def is_known(site: Site, name: str) -> bool:
    """Return whether the site lists the name as an object, or lists objects under it."""
    return bool(site.names.objects_named(name) or site.names.below(name))


def _followed(site: Site, name: str, *, is_owner: bool = False) -> list[SiteEntry]:
    """Return the entries of a name that is listed, imported, or inherited by its owner."""
    found = _listed(site, name) or _with_role(site, name)
    found = [entry for entry in found if entry.is_object or not is_owner]
    owner = site.names.language.owner_of(name)
    # By itself, a short name could mean any of the things that end with it.
    if found or not (owner or is_owner) or len(site.names.language.parts(name)) > _DEPTH_MAX:
        return found
    if (found := _imported(site, name)) or not owner:
        return found
    member = site.names.language.parts(name)[-1]
    for entry in owners_named(site, owner)[:OWNERS_MAX]:
        is_heir = entry.kind != "module" and may_inherit(site, entry, member)
        for ancestor in lineage_of(site, entry).names if is_heir else [entry.name]:
            if found := _listed(site, ancestor + name.removeprefix(owner)):
                return found
    return []


def _listed(site: Site, name: str) -> list[SiteEntry]:
    return site.names.named(name) or list(filter(None, [entry_named(site, name)]))


def _with_role(site: Site, name: str) -> list[SiteEntry]:
    """Return the entries that list a name as `role:name`, as some domains do."""
    return [entry for entry in site.names.with_part(f":{name}") if _without_role(entry) == name]


def _without_role(entry: SiteEntry) -> str:
    return entry.name.removeprefix(f"{entry.role}:")


def _imported(site: Site, name: str) -> list[SiteEntry]:
    """Return what a name means after `from pathlib import Path` or `import pandas as pd`."""
    language = site.names.language
    head, *rest = language.parts(name)
    if is_known(site, head):
        return []
    by_end: list[tuple[str, SiteEntry]] = []
    for entry in site.names.with_key(lookup_key(normalize_separators(name, language))):
        parts = language.parts(entry.name)
        if entry.is_object and len(parts) > len(rest) and parts[len(parts) - len(rest) :] == rest:
            by_end.append((parts[-len(rest) - 1], entry))
    by_end.sort(key=lambda pair: len(language.parts(pair[1].name)))
    if exact := [entry for part, entry in by_end if part == head]:
        return exact
    guesses = [pair for pair in by_end if is_import_alias(head, pair[0])][:OWNERS_MAX]
    return [entry for part, entry in guesses if _is_usual(site, head, part, entry)]


def _is_usual(site: Site, alias: str, owner: str, entry: SiteEntry) -> bool:
    """Return whether an alias is the usual one for a module.

    Many short words would fit, so the object's page decides: where it has `pd`, `pa` is none.
    """
    separators = "|".join(map(re.escape, site.names.language.separators))
    qualifier = re.compile(rf"(?<![\w./#-])(\w{{2,4}})(?:{separators})\w")
    words = {word for line in site.page(entry.path).lines for word in qualifier.findall(line)}
    used = {word for word in words if is_import_alias(word, owner)}
    # A module is often imported under a short name, and a class seldom.
    return alias in used if used else owner.islower()
