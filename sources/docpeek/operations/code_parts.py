"""The parts of a package's symbol that come from its files: its source, and examples of its use."""

import itertools

from docpeek.analysis.parts import EXAMPLES, SOURCE, Parts, Piece
from docpeek.model import markdown
from docpeek.model.api import Span
from docpeek.model.errors import ContentNotFound, Problem
from docpeek.model.text import clean
from docpeek.sites.indexed import ImportedSite
from docpeek.sites.registry import blame, processor_if_any
from docpeek.sites.site import LocatedSection

_SOURCE_CODE = f"{SOURCE} code"  # its name where a parameter or a member is called `source`
_EXAMPLES_MAX = 5  # beside the symbol's own


def part_in_code(section: LocatedSection, name: str) -> Piece | None:
    """Return the part of that name, unless the unit's text is enough for it."""
    written, name = name.strip(), name.strip().lower()
    if not (name in (SOURCE, _SOURCE_CODE, EXAMPLES, "example") and (symbol := section.declared)):
        return None
    parts = Parts(section.text(), symbol)
    if written in parts.terms or name in parts.terms:
        if name == SOURCE:
            own_part = f"{section.entry.name}'s own {written!r}"
            message = f"This is {own_part}. Its code is {_SOURCE_CODE!r}."
            section.site.context.query.warn(Problem("ambiguous-name", message, section.site.root))
        return None
    if name.startswith(SOURCE):
        return Piece(name, _source(section, symbol.span))
    own = [line for piece in parts.named(EXAMPLES) for line in piece.lines]
    lines = [*own, *_examples_elsewhere(section, "\n".join(own))]
    return Piece(EXAMPLES, lines[not own :]) if lines else None


def warn_if_compiled(section: LocatedSection) -> None:
    """Warn that a symbol shows no text because only a binary has that, and say where to read it."""
    if not ((symbol := section.declared) and symbol.is_unread):
        return
    site, name = section.site, section.entry.name
    address = site.record.detection.details.get("site")
    message = (
        f"{name} is compiled, so any text that it has is only in its binary. Ask the package's "
        f"site for it: give the location {site.project}" + (f", or {address}" if address else ".")
    )
    site.context.query.warn(Problem("compiled-object", message, site.root))


def _source(section: LocatedSection, span: Span | None) -> list[str]:
    """Return a symbol's source as a code block, or raise why there is none."""
    from docpeek.apis.code import code_of

    site, processor = section.site, processor_if_any(section.site.record.processor)
    if span and processor and processor.source and not isinstance(site, ImportedSite):
        with blame(site.record.processor, site.root):
            if lines := processor.source(site.record.detection, span, site.reader()):
                return list(map(clean, lines))
    code = code_of(site)
    if span and code and (text := code.source(span)):
        return markdown.code_block(text, span.language)
    cause = (
        f"{span.file} cannot be read. Install the package"
        if span
        else "it is compiled or made from data. Extract it without a part"
    )
    message = f"{section.entry.name} has no source here: {cause}."
    raise ContentNotFound(message, section.site.url(section.entry.url), "unknown-part")


def _examples_elsewhere(section: LocatedSection, own: str) -> list[str]:
    """Return the package's other examples that use a symbol, each after an empty line."""
    from docpeek.apis.code import code_of

    code, seen, lines = code_of(section.site), "".join(own.split()), []
    found = code.examples(section.entry.name, section.unit.anchor, section.symbol) if code else ()
    fresh = (each for each in found if "".join(each.code.split()) not in seen)
    for example in itertools.islice(fresh, _EXAMPLES_MAX):
        seen += "".join(example.code.split())
        block = markdown.code_block(example.code, example.language)
        lines += ["", f"From {markdown.code_span(str(example.span))}:", "", *block]
    return lines
