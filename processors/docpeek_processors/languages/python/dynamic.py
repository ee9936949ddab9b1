"""Signs in a module's text that it makes members as it runs, which can then not be denied.

`effects` are the arguments of the module's calls whose result is not used.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

# The decorators that give a class no members but special ones
PLAIN_DECORATORS = {"dataclass", "final", "total_ordering", "deprecated", "runtime_checkable"}
# Signs that a module or a class makes members as it runs. Each starts with fixed text, since one
# pattern for all would be tried at every character, and take as long as parsing does.
_DYNAMIC_MODULE = (
    r"globals\((?<!in globals\()"
    r"(?!\)(\.(get|keys|items|values|copy)\(|, locals\(\), \[|\[\w+\](?!\s*=[^=])))",
    r"exec\(",
    r"sys\.modules\[(\s*__name__|.*\]\s*=[^=])",
    r"global_enum\b",
    r"\._convert_\(",
    r"\n[^\s#].*\b(locals|vars)\(\)",
    r"\(\)((?<=locals..)|(?<=vars..))(\[.*\]\s*=[^=]|\.update)",
)
# Reading an object's dictionary, and copying another's, adds no name. Nor does a cache that a
# descriptor keeps there under its own name.
_ADDING = (
    r"""(\.(update|setdefault)\(|\[(?!["']|.*__name__).*\]\s*=[^=]| *\|?=[^=])(?!.*__dict__)"""
)
_DYNAMIC_CLASS = (
    r"""setattr(__)?\((?!\s*\w+,\s*["']\w+["'],)""",
    r"__getattr(ibute)?__",
    rf"__dict__({_ADDING}|(?<==\sself.__dict__)\n)",
    rf"vars\(\w*\)({_ADDING}|\n)",
)
# The methods that only give an object the members that another of its class had
_RESTORING = r"(?m)^( +)def __(setstate|copy|deepcopy)__\(.*\n(\1 .*\n|\n)*"
_SLOTS = r"__slots__(?::[^=]*)? *= *(\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|.*)"
_LOOP_OVER_NAMES = r"""for (\w+) in [(\[](?:\s*["']\w+["'],?)+\s*[)\]]:"""
_ITSELF = r"\n(\w+) = sys\.modules\[__name__\]"
# A statement that may make the members of some enumerations the module's own
_SPREADING = (
    r"\nglobals\(\)\.update\((\w+)\.__members__\)"
    r"|\nfor \w+ in \(?([\w, ]+)\)?:\n(?: +for \w+ in \w+:\n)?"
    r" +(?:setattr\([\w.\[\]]+, |globals\(\)\[)\w+\.name\b.*"
)
# A definition whose decorator is given a class or a module's name, as in `@attach(Boat)`
_DECORATED_WITH_OWNER = (
    r"""\n@[\w.]+\((?:(?:\w++\.)*(?=[A-Z])|["'](?:\w++\.)+)(\w+)["']?[,)].*\n"""
    r"(?:@.*\n){0,8}(?:async def|def|class) (\w+)"
)


def is_dynamic_module(code: str, effects: Sequence[str]) -> bool:
    """Return whether a module may get any member, also from a function that is told its name."""
    is_handed_over = any(re.search(r"[(,=]\s*__name__\s*[,)]", each) for each in effects)
    # A name for the module's variables adds none, as long as it is only read.
    for name in re.findall(r"\n(\w+) = (?:locals|vars)\(\)\n", code) if "s()" in code else ():
        if code.count(name) == 1 + len(re.findall(rf"{name}\[\w+\](?!\s*=[^=])", code)):
            code = re.sub(rf"\n{name} = .*", "", code)
    # The names that a loop spells out are known.
    for name in re.findall(_LOOP_OVER_NAMES, code) if "globals()[" in code else ():
        if len(re.findall(rf"\b{name} *=[^=]|\b{name}\b[\w, ]* in ", code)) == 1:
            code = code.replace(f"globals()[{name}]", "")
    return is_handed_over or _has_any(_DYNAMIC_MODULE, f"\n{code}")


def without_spread_enums(code: str) -> tuple[str, list[str]]:
    """Return a module's code without what spreads out its own enumerations, and their members."""
    members: list[str] = []
    for found in re.finditer(_SPREADING, code) if "Enum)" in code or "Flag)" in code else ():
        kinds = re.findall(r"\w+", found[1] or found[2])
        bodies = [re.search(rf"\nclass {each}\(.*\n(( .*)?\n)*", code) for each in kinds]
        if all(bodies):
            members += (n for body in bodies if body for n in re.findall(r"(\w+) *=", body[0]))
            code = code.replace(found[0], "")
    for found in re.finditer(_ITSELF, code) if members else ():
        if not re.search(rf"(setattr|vars)\({found[1]}\b|\b{found[1]}\.\w+( *=|\[|\.)", code):
            code = code.replace(found[0], "")
    return code, members


def is_dynamic_class(code: str) -> bool:
    """Return whether a class's code may give it any member."""
    slots = "".join(re.findall(_SLOTS, code))
    if re.search(r"\w", re.sub(r"""(?s)"{3}.*?"{3}|"[^"]*"|'[^']*'|#[^\n]*""", "", slots)):
        return True
    return _has_any(_DYNAMIC_CLASS, code) and _has_any(_DYNAMIC_CLASS, re.sub(_RESTORING, "", code))


def names_set_in(code: str) -> list[str]:
    """Return words of a class's code, among which are the members that it sets by name."""
    quoting = [*re.findall(_SLOTS, code), *re.findall(r"(?:setattr(?:__)?\(|__dict__\[).*", code)]
    return [
        *re.findall(r"""["'](\w+)["']""", " ".join(quoting)),
        *re.findall(r"\.(?:(?<=self\.)|(?<=cls\.))(\w+)", code),
        *re.findall(r"\.(\w++) *=[^=]", code),  # as on a new instance
    ]


def may_add_quoted_names(effects: Sequence[str]) -> bool:
    """Return whether a function that a module calls for its effect is given any names."""
    return any(re.search(r"""["']|\b[^\W\d]\w*+(?![.(=])""", each) for each in effects)


def patches_in(code: str, effects: Sequence[str]) -> dict[str, frozenset[str]]:
    """Return the members that a module may set on classes and modules, by their names."""
    found = defaultdict(set)
    assigned = re.findall(r"\n[ \t]*+(?:\w++\.)*(\w++)\.(\w++) *=[^=]", code)
    named = re.findall(r"""setattr\(\s*(?:\w+\.)*(\w+),\s*(?:["'](\w+)["'],)?""", code)
    for owner, name in [*assigned, *named, *re.findall(_DECORATED_WITH_OWNER, code)]:
        found[owner].add(name or "*")
    # A function that is handed a class may add to it.
    handed = re.findall(r"[(,=]\s*([A-Z]\w*)(?=\s*[,)])", "".join(effects))
    for owner in handed:
        found[owner].add("*")
    return {owner: frozenset(names) for owner, names in found.items()}


def _has_any(patterns: Sequence[str], code: str) -> bool:
    return any(re.search(pattern, code) for pattern in patterns)
