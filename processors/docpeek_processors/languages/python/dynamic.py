"""Signs in a module's text that it makes members as it runs, which can then not be denied.

`effects` are the arguments of the module's calls whose result is not used.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

# Signs that a module or a class makes members as it runs. Each starts with fixed text, since one
# pattern for all would be tried at every character, and take as long as parsing does.
_DYNAMIC_MODULE = (
    r"globals\(",
    r"exec\(",
    r"sys\.modules\[(\s*__name__|.*\]\s*=[^=])",
    r"global_enum\b",
    r"\._convert_\(",
    r"\n[^\s#].*\b(locals|vars)\(\)",
    r"\(\)((?<=locals..)|(?<=vars..))(\[.*\]\s*=[^=]|\.update)",
)
_DYNAMIC_CLASS = (r"setattr\(", r"__(dict|setattr|getattr|getattribute|slots)__", r"vars\(")
# A function whose decorator is given a class, as in `@attach(Boat)`: the class, then the function
_DECORATED_WITH_CLASS = (
    r"\n@[\w.]+\((?:\w++\.)*([A-Z]\w*)[,)].*\n(?:@.*\n){0,8}(?:async )?def (\w+)"
)


def is_dynamic_module(code: str, effects: Sequence[str]) -> bool:
    """Return whether a module may get any member, also from a function that is told its name."""
    is_handed_over = any(re.search(r"[(,=]\s*__name__\s*[,)]", each) for each in effects)
    # A name for the module's variables adds none, as long as it is only read.
    for name in re.findall(r"\n(\w+) = (?:locals|vars)\(\)\n", code) if "s()" in code else ():
        if code.count(name) == 1 + len(re.findall(rf"{name}\[\w+\](?!\s*=[^=])", code)):
            code = re.sub(rf"\n{name} = .*", "", code)
    return is_handed_over or _has_any(_DYNAMIC_MODULE, f"\n{code}")


def is_dynamic_class(code: str) -> bool:
    """Return whether a class's code may give it any member."""
    return _has_any(_DYNAMIC_CLASS, code)


def patches_in(code: str, effects: Sequence[str]) -> dict[str, frozenset[str]]:
    """Return the members that a module may set on classes and modules, by their names."""
    found = defaultdict(set)
    assigned = re.findall(r"\n[ \t]*+(?:\w++\.)*(\w++)\.(\w++) *=[^=]", code)
    for owner, name in [*assigned, *re.findall(_DECORATED_WITH_CLASS, code)]:
        found[owner].add(name)
    # A function that is handed a class may add to it.
    handed = re.findall(r"[(,=]\s*([A-Z]\w*)(?=\s*[,)])", "".join(effects))
    for owner in [*handed, *re.findall(r"setattr\(\s*(?:\w+\.)*(\w+)", code)]:
        found[owner].add("*")
    return {owner: frozenset(names) for owner, names in found.items()}


def _has_any(patterns: Sequence[str], code: str) -> bool:
    return any(re.search(pattern, code) for pattern in patterns)
