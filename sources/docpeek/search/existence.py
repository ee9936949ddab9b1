"""Whether a name exists. It is denied only by a source that would have listed it."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.analysed_page import AnalysedPage
from docpeek.analysis.closeness import is_import_alias
from docpeek.analysis.identifiers import key_of, respelt, undecorated
from docpeek.analysis.topics import is_history
from docpeek.model.entries import SiteEntry
from docpeek.model.errors import DocpeekError
from docpeek.model.memo import lazy
from docpeek.model.roles import PROSE
from docpeek.search.mentions import (
    Mentions,
    links_to,
    qualifiers_of,
    shows_as_code,
    shows_as_member,
    unlinked_classes,
)
from docpeek.search.resolving import (
    OWNERS_MAX,
    fitting,
    is_known,
    owners_named,
    resolve,
    spelt_as,
    through_aliases,
)
from docpeek.sites.lineage import Lineage, lineage_of
from docpeek.sites.site import Site

_MODULE_PAGES_MAX = 6
_USE_PAGES_MAX = 4
_STRAY_NAMES = 4  # any page may have this many, from its examples
_NOTHING_SAID = Lineage([], [], None, set())
_IN_TEXT = "It is not listed, but the text about {} has it. Search that."


class Verdict(NamedTuple):
    exists: bool | None
    reason: str = ""  # why that cannot be told
    entries: Sequence[SiteEntry] = ()  # where it is documented
    is_foreign: bool = False  # whether the name is simply none of this site's business


def judge(site: Site, names: Sequence[str]) -> list[Verdict]:
    verdicts = list(map(_Judge(site).verdict, names))
    # A denial must not rest on yesterday's catalogue.
    if any(verdict.exists is False for verdict in verdicts) and site.revalidate():
        verdicts = list(map(_Judge(site).verdict, names))
    return verdicts


class _Judge:
    def __init__(self, site: Site) -> None:
        self._site, self._mentions = site, Mentions(site)
        self._uses = Mentions(site)  # with a budget of its own
        self._language = site.names.language
        self._sketched: dict[str, bool] = {}

    def verdict(self, name: str) -> Verdict:
        if entries := resolve(self._site, name):
            return Verdict(True, entries=entries)
        if members := self._site.names.below(name):
            return Verdict(True, entries=members[:1])
        if not self._lists_objects:
            return Verdict(None, "The site lists only titles. Search its text.")
        if not self._site.names.lists_all:
            return Verdict(None, "The site does not list all of its names. Search its text.")
        if patterns := fitting(self._site, name, ".+") or spelt_as(
            self._site, name, may_guess=True
        ):
            return Verdict(None, f"It may be one of the names that {patterns[0].name} stands for.")
        try:
            return self._of_unlisted(undecorated(name))
        except DocpeekError as error:
            self._site.context.query.skip(error.problem)
            return Verdict(None, f"A page that could tell was not read ({error.code}).")

    @lazy
    def _lists_objects(self) -> bool:
        return any(entry.domain and entry.kind not in PROSE for entry in self._site.names)

    def _of_unlisted(self, name: str) -> Verdict:
        """Ask the innermost owner that the site knows about its next part."""
        site, path = self._site, name
        head, separator, rest = name.partition(self._language.separator)
        is_top = list(self._language.aliases.get(head + separator, ())) == [""]
        if rest and is_top and all(e.kind in ("module", *PROSE) for e in site.names.named(head)):
            return self._of_unlisted(rest)
        while owner := self._language.owner_of(path):
            entries = owners_named(site, owner) or through_aliases(site, owner)
            if entries or is_known(site, owner):
                member = self._language.parts(path)[-1]
                verdict = self._of_member(owner, entries, member, is_last=path == name)
                if verdict.exists is None and path == name and self._namesakes(member):
                    return self._defined_in_text(name) or verdict
                return verdict
            path = owner
        if path != name:
            return Verdict(None, f"The site lists nothing under {path!r}.", is_foreign=True)
        return self._of_bare_name(name)

    def _defined_in_text(self, name: str) -> Verdict | None:
        section = self._mentions.definition_of(name)
        return section and Verdict(True, entries=[section])

    def _of_bare_name(self, name: str) -> Verdict:
        if self._site.has_unlisted_members:
            return Verdict(None, "It may be a member, which is found only under its type's name.")
        if any(
            e.is_object for e in self._site.names.with_key(key_of(respelt(name, self._language)))
        ):
            return Verdict(None, "It is not a full name as the site spells it.")
        for page in self._mentions.pages_with(name) if self._mentions.has_word(name) else ():
            if not page or shows_as_code(page, name):
                return Verdict(
                    None, "It is not listed, but the site's text may have it. Search that."
                )
        return Verdict(False)

    def _of_member(
        self, owner: str, entries: list[SiteEntry], member: str, *, is_last: bool
    ) -> Verdict:
        if not re.fullmatch(r"[\w$-]+", member):
            return Verdict(None, f"{member!r} is not a plain name. Leave out any arguments.")
        unsure = Verdict(None, f"It is not listed for what {owner!r} may stand for.")
        if len(entries) > OWNERS_MAX or not all(entry.name.endswith(owner) for entry in entries):
            return unsure
        lineages = [lineage_of(self._site, entry) for entry in entries] or [_NOTHING_SAID]
        if member.startswith("_"):
            return Verdict(None, "Private and special names are seldom listed.")
        if any(member in lineage.undocumented for lineage in lineages):
            return Verdict(None, f"{owner} seems to have it, but it is not documented there.")
        if all(lineage.is_whole for lineage in lineages):
            reason = self._doubt_in_whole(owner, entries, lineages, member)
            return Verdict(None, reason) if reason else Verdict(False)
        if any(entry.name != owner for entry in entries):
            return unsure
        children = [e for e in self._site.names.below(owner) if self._owner(e) == owner]
        kinds = {entry.kind for entry in entries}
        # An owner that is not listed itself is known by its spelling and by what it holds.
        is_like_a_class = self._language.parts(owner)[-1][:1].isupper() or any(
            entry.kind == "member" for entry in children
        )
        is_module = kinds == {"module"} or not (kinds or is_like_a_class)
        if not is_module:
            return Verdict(None, f"The source does not show all that {owner} has or inherits.")
        if any(lineage.is_whole is False for lineage in lineages):
            return Verdict(None, f"{owner} has names that its source does not spell out.")
        if not is_last:
            return Verdict(
                None, f"{owner} may have a module or a class {member} that is not listed."
            )
        reason = self._doubt_in_manual(owner, entries, children, member)
        return Verdict(None, reason) if reason else Verdict(False)

    def _doubt_in_whole(
        self, owner: str, entries: list[SiteEntry], lineages: list[Lineage], member: str
    ) -> str:
        """That all of a class's bases are stated does not make its author list all its members."""
        names = (name for lineage in lineages for name in lineage.names)
        is_listed = self._site.names.members or any(map(self._site.names.below, names))
        if not (is_listed or entries[0].kind == "module"):
            return f"The source lists no members of {owner}."
        pages = self._mentions.pages([path for lineage in lineages for path in lineage.paths])
        is_shown = any(shows_as_member(page, member) for page in pages)
        return _IN_TEXT.format(owner) if is_shown else ""

    def _doubt_in_manual(
        self, module: str, entries: list[SiteEntry], children: list[SiteEntry], member: str
    ) -> str:
        """Why a module whose names an author chose may have this one too."""
        if not (children := [entry for entry in children if entry.kind != "module"]):
            return f"The site lists no names of {module}."
        short_names = [self._language.parts(entry.name)[-1] for entry in children]
        if member.isupper() and member not in map(str.upper, short_names):
            return "Manuals seldom list all of a module's constants."
        counts = Counter(entry.path for entry in children).most_common(_MODULE_PAGES_MAX)
        paths = [*(entry.path for entry in entries), *(path for path, _ in counts)]
        pages = self._mentions.pages(list(dict.fromkeys(paths)))
        if any(shows_as_code(page, member) for page in pages):
            return _IN_TEXT.format(module)
        if self._is_sketched(module, pages, len(children)):
            return f"The text about {module} names more classes than the inventory lists names."
        for namesake in self._namesakes(member):
            other = self._owner(namesake)
            if namesake.kind == "module" and not other:
                return f"{module} may import the module {member}."
            for home in (e for e in self._site.names.named(other) if e.kind == "module"):
                is_kin = self._language.parts(other)[0] == self._language.parts(module)[0]
                if is_kin or any(links_to(page, self._site.url(home.url)) for page in pages):
                    return f"{module} may import it from {other}."
        return self._use_elsewhere(self._language.parts(module)[-1], member)

    def _use_elsewhere(self, module: str, member: str) -> str:
        pages = self._uses.pages_with(member, _USE_PAGES_MAX) if self._uses.has_word(member) else ()
        for page in (page for page in pages if page and not is_history(page.path)):
            owners = qualifiers_of(page, member)
            if any(owner == module or is_import_alias(owner, module) for owner in owners):
                return f"It is not listed, but {page.url} uses it."
        return ""

    def _is_sketched(self, module: str, pages: list[AnalysedPage], listed: int) -> bool:
        if module not in self._sketched:
            own = [page for page in pages if self._modules_on(page) <= {module}]
            unknown = [name for name in unlinked_classes(own) if not self._namesakes(name)]
            self._sketched[module] = len(unknown) > max(listed, _STRAY_NAMES)
        return self._sketched[module]

    def _modules_on(self, page: AnalysedPage) -> set[str]:
        return {
            entry.name for entry in self._site.names.on_page(page.path) if entry.kind == "module"
        }

    def _namesakes(self, member: str) -> list[SiteEntry]:
        """The objects of that short name, whoever owns them."""
        entries = self._site.names.with_key(key_of(member))
        return [e for e in entries if e.is_object and self._language.parts(e.name)[-1] == member]

    def _owner(self, entry: SiteEntry) -> str:
        return self._language.owner_of(entry.name)
