"""Which of the objects that both versions have are not what they were."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from docpeek.analysis.signatures import CONSTRUCTORS, parameters_in
from docpeek.model.text import shorten
from docpeek.sites.lookup import Found
from docpeek.upgrades import text_changes
from docpeek.upgrades.names import OPENAPI, Pair, once_each
from docpeek.upgrades.signature_changes import KINDS, Alteration, alterations
from docpeek.upgrades.version import Version, read_both

_BY_POSITION = ("js", "c", "cpp", "java", "rust")  # the domains whose calls name no argument


class Changed(NamedTuple):
    pair: Pair
    alterations: Sequence[Alteration]
    deprecation: str

    @property
    def rank(self) -> int:
        """Lower for what is likelier to need work."""
        ranks = [KINDS.index(each.kind) for each in self.alterations]
        return 0 if self.deprecation else min(ranks)

    @property
    def needs_work(self) -> bool:
        return self.rank <= KINDS.index("default")


class Changes(NamedTuple):
    changed: list[Changed]  # the gravest first
    read: int  # of the pairs
    unread: int  # for want of time or budget
    with_signatures: int  # on both sides


def changes_of(pairs: Sequence[Pair], before: Version, after: Version) -> Changes:
    pairs = once_each(pairs)
    counts = Counter((pair.old.path, pair.new.path) for pair in pairs)
    read_both([paths for paths, _ in counts.most_common()], before, after)
    read = [p for p in pairs if p.old.path in before.pages and p.new.path in after.pages]
    changed, with_signatures = list[Changed](), 0
    for pair in read:
        if (old := before.found(pair.old)) and (new := after.found(pair.new)):
            signatures = before.signature_of(pair.old), after.signature_of(pair.new)
            with_signatures += all(signatures)
            if change := _change(old, new, signatures):
                changed.append(change)
    changed = _without_constructors(changed, after)
    changed.sort(key=lambda c: (c.rank, len(after.language.parts(c.pair.old.name)), c.pair))
    return Changes(changed, len(read), len(pairs) - len(read), with_signatures)


def _change(old: Found, new: Found, signatures: tuple[str, str]) -> Changed | None:
    had, has, domain = old.text(own=True), new.text(own=True), old.entry.domain
    found = alterations(
        *signatures, (old.entry.role, new.entry.role), has_keywords=domain not in _BY_POSITION
    )
    if old.site.record.processor != new.site.record.processor:  # each prints a class in its own way
        found = [each for each in found if each.kind not in ("signature", "usage")]
    whole = new.deprecation(has) or ""
    if had != has and domain == OPENAPI:
        found += text_changes.of_fields(had, has, signatures)
    elif had != has and not whole and any("eprecated" in line for line in has):
        found += text_changes.deprecations(had, has, parameters_in(signatures[0]))
    found.sort(key=lambda each: KINDS.index(each.kind))
    note = "" if old.deprecation(had) else whole.partition(" ```")[0]  # without its example
    if not (found or note):
        return None
    return Changed(Pair(old.entry, new.entry), found, shorten(note, text_changes.NOTE_WIDTH))


def _without_constructors(changed: list[Changed], after: Version) -> list[Changed]:
    """Where their class says the same."""
    by_name, language = {c.pair.old.name: c for c in changed}, after.language

    def is_repeat(change: Changed) -> bool:
        name = change.pair.old.name
        owner = by_name.get(language.owner_of(name))
        if not owner or language.parts(name)[-1] not in CONSTRUCTORS:
            return False
        return all(
            each in owner.alterations or each.kind == "returns" for each in change.alterations
        )

    return [change for change in changed if not is_repeat(change)]
