"""Giving each overload of a method the Javadoc that it inherits."""

import re

from docpeek.plugin.apis import Docstring, Lookup, Signature, Symbol, definition_in
from docpeek_processors.languages.java.comments import INHERIT, without_marks

_TAG = re.compile(
    r"(?m)^[ \t]*(?=@(?:param|return|throws|exception|see|since|deprecated|\w+Note)\b)"
)
_INHERITED = ("@param", "@return", "@throws")


def inherited_comments(method: Symbol, lookup: Lookup) -> Docstring:
    """Return a method's comments with what they lack taken from the methods that it overrides."""
    owner = lookup.owner(method) if method.kind == "method" else None
    found = (
        definition_in(e.members.get(method.name))
        for e in (lookup.lineage(owner)[1:] if owner else ())
    )
    others = [each for each in found if each and each.kind == "method" and not each.is_static]
    comments, lenders = [each.doc for each in method.signatures], list[Symbol]()
    overloads: dict[str, None] = {}  # the types with some that it does not override
    for other in others:
        for theirs in other.calls:
            places = (
                n
                for n, own in enumerate(method.signatures)
                if _overrides(own, theirs, other, lookup)
            )
            if (place := next(places, None)) is None:
                overloads[f"{{@link {other.scope[-1]}#{other.name}}}"] = None
            elif (filled := _filled(comments[place], method.signatures[place], theirs)) != comments[
                place
            ]:
                comments[place] = filled
                lenders.append(other)
    if overloads:
        text = f"{without_marks(comments[-1])}\n@inherits more overloads: {', '.join(overloads)}"
        comments[-1] = _marked(text, comments[-1])
    return Docstring("", next(iter(lenders), None), [INHERIT.sub("", each) for each in comments])


def _overrides(own: Signature, theirs: Signature, method: Symbol, lookup: Lookup) -> bool:
    """Return whether two signatures take the same types. A type parameter stands for any."""
    owner = lookup.owner(method)
    variables = method.type_parameters | (owner.type_parameters if owner else frozenset())
    mine, others = (
        [_erased(p.type.text) for p in s.parameters or () if p.type] for s in (own, theirs)
    )
    pairs = zip(mine, others, strict=False)
    fit = (a == b or b.rstrip("[]") in variables for a, b in pairs)
    return own.parameters is not None and len(mine) == len(others) and all(fit)


def _erased(kind: str) -> str:
    return re.sub(r"<.*>|\s", "", kind).replace("...", "[]").rpartition(".")[2]


def _filled(comment: str, own: Signature, theirs: Signature) -> str:
    """Return a comment with the parts that it lacks, or asks for, from an overridden method's."""
    parts, lent = _parts(comment), _parts(theirs.doc)
    names = zip(theirs.parameters or (), own.parameters or (), strict=True)
    renamed = {f"@param {old.name}": f"@param {new.name}" for old, new in names}
    filled = dict(parts)
    for key, text in lent.items():
        is_thrown = (
            not key.startswith("@throws") or re.split(r"[ .]", key)[-1] in own.text + comment
        )
        if text and (not key or key.startswith(_INHERITED)) and is_thrown:
            key = renamed.get(key, key)
            filled[key] = text.join(INHERIT.split(parts[key])) if parts.get(key) else text
    if filled == parts:
        return comment
    return _marked(
        "\n".join(f"{key} {text}".strip() for key, text in filled.items()), comment or theirs.doc
    )


def _parts(comment: str) -> dict[str, str]:
    """Return a comment's main text under "", and each tag's under a key such as `@param name`."""
    main, *tags = _TAG.split(without_marks(comment))
    parts = {"": main.strip()}
    for tag in tags:
        key, text = re.findall(r"(?s)(@(?:param|throws|exception|see)\s+\S+|@\w+)(.*)", tag)[0]
        parts[" ".join(key.replace("@exception", "@throws").split())] = text.strip()
    return parts


def _marked(text: str, like: str) -> str:
    """Return a text as a comment of the same kind as another."""
    if like.startswith("///"):
        return "\n".join(f"/// {line}" for line in text.split("\n"))
    return "/**{}*/".format(text.replace("\n", "\n* ").join("  "))
