"""Writing Java without bodies, so that class files and Javadoc's pages are read as source is."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Stub(NamedTuple):
    """One type. Its code names other types in full."""

    path: tuple[str, ...]  # its name, after those of the types around it
    head: str  # with any comment before it
    members: Sequence[str]  # each with its comment


def as_source(stubs: Iterable[Stub], imports: Iterable[str] = ()) -> str:
    """Return the code of an outermost type, with those in it and with imports for short names."""
    stubs, imported = list(stubs), {each.rpartition(".")[2]: each for each in imports}

    def shortened(found: re.Match[str]) -> str:
        """Return a name without its package, unless the short name is another type's."""
        is_free = found[1] and imported.setdefault(found[1], found[0]) == found[0]
        return found[1] if is_free else found[0]

    def written(stub: Stub) -> str:
        inner = (written(each) for each in stubs if each.path[:-1] == stub.path)
        is_enum = re.search(r"\benum \w+[^/]*$", stub.head)
        return "\n".join([f"{stub.head} {{{';' * bool(is_enum)}", *stub.members, *inner, "}"])

    code = "\n".join(written(each) for each in stubs if not each.path[1:])
    code = re.sub(r'(?s)/\*.*?\*/|"(?:\\.|[^"\\])*"|\b(?:[a-z_]\w*\.)+([A-Z]\w*)', shortened, code)
    return "".join(f"import {each};\n" for each in imported.values()) + code
