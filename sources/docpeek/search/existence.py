"""Deciding whether a name exists. Only a source that lists everything may deny one."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.categories import is_history
from docpeek.analysis.identifiers import lookup_key, normalize_separators, strip_decoration
from docpeek.model import markdown, urls
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import lazy
from docpeek.model.query import checkpoint
from docpeek.model.roles import PROSE_KINDS
from docpeek.search.resolving import (
    OWNERS_MAX,
    fitting,
    is_known,
    owners_named,
    resolve,
    spelt_as,
    through_aliases,
)
from docpeek.search.retrievers import PAGES_MAX, Corpus, Retriever, retriever_for
from docpeek.sites.indexed import ImportedSite, IndexedSite
from docpeek.sites.lineage import Lineage, Lineages
from docpeek.sites.live import LiveSite
from docpeek.sites.registry import blame, processor_if_any
from docpeek.sites.site import Site


class Verdict(NamedTuple):
    """One source's answer about a name."""

    exists: bool | None
    reason: str = ""  # why that cannot be told
    entries: Sequence[SiteEntry] = ()  # where it is documented
    is_foreign: bool = False  # whether the name is simply none of this site's business
    is_silent: bool = False  # whether the site has nothing that speaks for the name, either


_DENIED = Verdict(False)
_UNLISTED = Verdict(None, "The manual does not list it, and may leave names out.", is_silent=True)
_OUTDATED = Verdict(
    None,
    "It is not in the stored index or cached copy, and the source did not confirm that it "
    "still lacks it. Add --refresh to ask the source itself.",
    is_silent=True,
)


def judge(site: Site, names: Sequence[str]) -> list[Verdict]:
    """Return the site's verdict on each name."""
    verdicts = list(map(Judge(site).verdict, names))
    if _DENIED not in verdicts:
        return verdicts
    listed, current = site.names, as_it_is_now(site)
    if current is site and site.names is listed:
        return verdicts
    second = Judge(current).verdict if current else lambda _: _OUTDATED

    def confirmed(name: str) -> Verdict:
        verdict = second(name)
        return _OUTDATED if verdict.exists and current is not site else verdict

    return [confirmed(n) if v == _DENIED else v for n, v in zip(names, verdicts, strict=True)]


def as_it_is_now(site: Site) -> Site | None:
    """Return the source on which a denial may rest; None if only an old copy of it is at hand.

    A package's release never changes. Any other source may have gained the name since it was read.
    """
    if urls.is_package(site.root):
        return site
    if isinstance(site, ImportedSite):
        return None
    live = LiveSite(site.context, site.record) if isinstance(site, IndexedSite) else site
    try:
        live.revalidate()
    except DocpeekError:
        return None
    warnings = site.context.query.left_out_of(site.root)
    return None if any(warning.code == "stale-cache" for warning in warnings) else live


class Judge:
    """Judges one query's names on one site. Its searches of the text share a budget of pages."""

    def __init__(
        self, site: Site, lineage_of: Callable[[SiteEntry], Lineage] | None = None
    ) -> None:
        self._site, self._language = site, site.names.language
        self._lineage_of = lineage_of or Lineages(site).of

    @lazy
    def _lists_all(self) -> bool:
        names = self._site.names
        return names.lists_all and any(
            entry.domain and entry.kind not in PROSE_KINDS for entry in names
        )

    def verdict(self, name: str) -> Verdict:
        """Return whether the site, as it was read, has a name."""
        site = self._site
        if entries := resolve(site, name) or site.names.below(name)[:1]:
            return Verdict(True, entries=entries)
        if patterns := fitting(site, name, ".+") or spelt_as(site, name, may_guess=True):
            return Verdict(
                None, f"It may be one of the names that {patterns[0].name} has or stands for."
            )
        try:
            return self._of_unlisted(strip_decoration(name))
        except DocpeekError as error:
            site.context.query.skip(error.problem)
            return Verdict(None, f"A page that could tell was not read ({error.code}).")

    def _of_unlisted(self, name: str) -> Verdict:
        """Return the verdict on a name that leads to no entry."""
        site, language = self._site, self._language
        if self._lists_all and (doubt := self._doubt(name)) is not None:
            return Verdict(None, doubt) if doubt else _DENIED
        head, separator, rest = name.partition(language.separator)
        is_top = list(language.aliases.get(head + separator, ())) == [""]
        kinds = ("module", *PROSE_KINDS)
        if rest and is_top and all(entry.kind in kinds for entry in site.names.named(head)):
            return self._of_unlisted(rest)
        if not language.owner_of(name):
            return self._of_bare_name(name)
        verdict = self._of_member(name)
        is_open = verdict.exists is None and not verdict.is_foreign
        if is_open and (section := self._definition(name)):
            return Verdict(True, entries=[section])
        return verdict

    def _doubt(self, name: str) -> str | None:
        """Return the processor's reason not to deny a name: "" for none, None if it has no say."""
        site = self._site
        processor = None if urls.is_remote(site.root) else processor_if_any(site.record.processor)
        if not (processor and processor.doubt):
            return None
        if isinstance(site, ImportedSite):
            return "Only the site's own files could tell, and its index was imported."
        with blame(site.record.processor, site.root):
            reason = processor.doubt(site.record.detection, name, reader := site.reader())
        reader.provenance.report_to(site.context.query)
        return reason

    def _of_bare_name(self, name: str) -> Verdict:
        """Return the verdict on an unlisted name without an owner, which could be anyone's."""
        if self._site.has_unlisted_members:
            return Verdict(None, "It may be a member, which is found only under its type's name.")
        if self._objects_ending_with(normalize_separators(name, self._language)):
            return Verdict(None, "It is not a full name as the site spells it.")
        # The vocabulary has single words only.
        may_occur = not name.isidentifier() or self._retriever.vocabulary.pages_with(name.lower())
        if may_occur and any(not p or _shows_as_code(p, name) for p in self._pages_with(name)):
            return Verdict(None, "It is not listed, but the site's text may have it. Search that.")
        return _DENIED if self._lists_all else _UNLISTED

    def lacks(self, name: str) -> bool:
        """Return whether the site denies a name that another version of it listed."""
        if spelt_as(self._site, name, may_guess=True):
            return False
        if not (owner := self._language.owner_of(name)):
            return self._lists_all and not self._doubt(name)
        if self._of_member(name) == _DENIED:
            return True
        return not (is_known(self._site, owner) or resolve(self._site, owner)) and self.lacks(owner)

    def _of_member(self, name: str) -> Verdict:
        """Ask the innermost owner that the site knows about the part of the name that follows."""
        site, path = self._site, name
        while owner := self._language.owner_of(path):
            entries = owners_named(site, owner) or through_aliases(site, owner)
            if entries or is_known(site, owner):
                if not self._lists_all:
                    return _UNLISTED
                member = self._language.parts(path)[-1]
                return self._in_scope(owner, entries, member, is_last=path == name)
            path = owner
        if not site.names.has_inventory:  # titles do not tell what a site is about
            return _UNLISTED
        return Verdict(None, f"The site lists nothing under {path!r}.", is_foreign=True)

    def _in_scope(
        self, owner: str, entries: list[SiteEntry], member: str, *, is_last: bool
    ) -> Verdict:
        """Return the verdict on an unlisted member. It is denied if its owner is complete."""
        if not re.fullmatch(r"[\w$-]+", member):
            return Verdict(None, f"{member!r} is not a plain name. Leave out any arguments.")
        if not 0 < len(entries) <= OWNERS_MAX or not all(e.name.endswith(owner) for e in entries):
            return Verdict(None, f"It is not listed for what {owner!r} may stand for.")
        if member.startswith("_"):
            return Verdict(None, "Private and special names are seldom listed.")
        for entry in entries:
            lineage = self._lineage_of(entry)
            if member in lineage.undocumented:
                return Verdict(None, f"{owner} seems to have it, but it is not documented there.")
            # A module has what is listed under it, unless its page says otherwise. Another library
            # may add modules below it, though.
            is_listed = entry.kind == "module" and lineage.is_whole is None and lineage.paths
            if not (
                lineage.is_whole or (is_listed and is_last and self._site.names.below(entry.name))
            ):
                return Verdict(None, f"The source does not show all that {owner} has or inherits.")
        return _DENIED

    def _definition(self, name: str) -> SiteEntry | None:
        """Return the section in which the name has a signature that the inventory leaves out."""
        member = self._language.parts(name)[-1]
        signature = re.compile(rf"[> ]*`{re.escape(name)}\(.*\)`\s*")
        pages = filter(None, self._pages_with(name)) if self._objects_ending_with(member) else ()
        for page in (page for page in pages if not is_history(page.path)):
            for number in _lines_with(page, f"`{name}("):
                if signature.fullmatch(page.lines[number]) and not page.layout.fences[number]:
                    around = (u for u in reversed(page.units) if u.start <= number < u.end)
                    return page.entry_of(next(around, page.units[0]))
        return None

    def _objects_ending_with(self, name: str) -> list[SiteEntry]:
        return [entry for entry in self._site.names.with_key(lookup_key(name)) if entry.is_object]

    def _pages_with(self, name: str) -> list[AnalysedPage | None]:
        """Return the pages that are likeliest to have it; None for one that was not read."""
        paths = self._retriever.pages_with(name, PAGES_MAX)
        self._retriever.pages.read(paths)
        return list(map(self._retriever.pages.page, paths))

    @lazy
    def _retriever(self) -> Retriever:
        return retriever_for(self._site, Corpus([self._site]))


def _shows_as_code(page: AnalysedPage, word: str) -> bool:
    """Return whether a page has the word in a code span or a code block."""
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    for number in _lines_with(page, word):
        line = page.lines[number]
        code = [line] if page.layout.fences[number] else markdown.unlink(line).split("`")[1::2]
        if any(map(whole.search, code)):
            return True
    return False


def _lines_with(page: AnalysedPage, text: str) -> list[int]:
    checkpoint()
    return [number for number, line in enumerate(page.lines) if text in line]
