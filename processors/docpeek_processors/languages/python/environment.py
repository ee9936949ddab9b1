"""All the modules that a Python project can import, and what Python lets code do with them."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from itertools import filterfalse

from tree_sitter import Node

from docpeek.plugin import Detection, Reader, checkpoint, lazy_pattern
from docpeek.plugin.apis import CALL, Alias, Lookup, Reference, Symbol
from docpeek.plugin.code import Call, Environment, Home, Member, Module, ProjectCode
from docpeek.plugin.syntax import text_of
from docpeek_processors.languages.python.dynamic import is_dynamic_class
from docpeek_processors.languages.python.expressions import (
    DOTTED,
    arguments_of,
    parse_statement,
    short_name_of,
    statements,
    undecorated,
)
from docpeek_processors.languages.python.modules import Modules, Place
from docpeek_processors.languages.python.parsing import ParsedModule
from docpeek_processors.languages.python.references import read_function
from docpeek_processors.languages.python.scopes import METACLASS, is_standard
from docpeek_processors.toolkit.syntax import child, descendants, field, parts_of

_OF_EVERY_MODULE = lazy_pattern(
    r"__(name|doc|file|path|package|spec|loader|dict|class|builtins|cached|annotations)__"
)
# The standard library's names that depend on the system or the build, other than constants
_ON_OTHER_SYSTEMS = lazy_pattern(
    r"(?i).*(win|pypy|android|jython|handle).*|startfile|add_dll_directory|l?chflags|lchmod|plock"
    r"|list(drives|mounts|volumes)|kqueue|kevent|devpoll|fromshare|enum_c\w+|getobjects|\w+refcount"
    r"|Proactor\w+|Iocp\w+|STARTUPINFO|\w+_last_error"
)
# Modules whose classes only describe a value, or are so often declared loosely
_LOOSE = ("builtins", "typing", "typing_extensions", "_collections_abc", "numbers", "types", "io")
_REMOVED = """
    aifc asynchat asyncore audioop binhex cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap
    nntplib pipes smtpd sndhdr sunau telnetlib uu xdrlib
    """.split()  # from the standard library
_OFTEN_BEHIND = "posix _io _collections _functools _thread itertools sys time".split()
_OF_A_MOCK = lazy_pattern(
    r"assert_(any|has|not)?_?(call|await)\w*|(call|await)_(count|args\w*)|called|return_value"
    r"|side_effect|mock_\w+|\w+_mock|method_calls"
)
_METHOD = lazy_pattern(r"(?m)^( +)def .*\n(?:\1[ )].*\n|\n)*")
_IMPORT_HOOKS = lazy_pattern(r"sys\.modules|meta_path|__path__")
# The standard library's decorators that change no call, by their short names
_HARMLESS = lazy_pattern(
    r"(abstract|class|static)method|(lru_)?cache|(async)?contextmanager|final|overload|override"
    r"|deprecated|total_ordering|runtime_checkable|no_type_check|dataclass|dataclass_transform"
)
_SAME_AS_ARGUMENT = ("cast", "update_wrapper", "wraps")


class ProjectModules(Modules, Environment):
    """The modules of a project's environment, and of the standard library behind it."""

    has_descriptors = runs_imports = True

    def __init__(self, site: Detection, reader: Reader, project: ProjectCode) -> None:
        super().__init__(site, reader)
        self.builtins, self._substitutes = "builtins", project.substitutes
        self._imported = sorted({name for each in project.imports.values() for name in each})
        self._texts = functools.cache(self._read_texts)
        self._heirs = functools.cache(self._find_heirs)
        self._keeps = functools.cache(_keeps_signature)
        # One run of the interpreter for all, with the compiled modules that are likely behind them
        names = (name for each in ("builtins", *self._imported) for name in (each, f"_{each}"))
        wanted = dict.fromkeys(filter(is_standard, (*names, *_OFTEN_BEHIND)))
        self._interpreter.prepare(list(filter(self._is_standard, wanted)))

    def home_of(self, symbol: Symbol) -> Home:
        """Return the outermost package that is no namespace for several distributions."""
        parts = symbol.module.split(".")
        above = (".".join(parts[:end]) for end in range(1, len(parts)))
        return Home(next((n for n in above if (p := self._place(n)) and p.suffixes), symbol.module))

    def lacks_module(self, specifier: str, importer: str) -> bool:
        if (top := specifier.partition(".")[0]) in _REMOVED and not self._place(top):
            is_lent = top == "distutils" and self._place("_distutils_hack")  # by setuptools
            return bool(self._place("os")) and not is_lent
        above, is_found = specifier.rpartition(".")[0], False
        while above:
            if (place := self._place(above)) and (place.suffixes or not is_found):
                code = self._text_of(above, ".py")
                if code is None or _IMPORT_HOOKS.search(code):
                    return False
                is_found = True
            above = above.rpartition(".")[0]
        return is_found

    def may_have(self, scope: Symbol, name: str) -> bool:
        if _OF_A_MOCK.fullmatch(name):  # which a test may put in the place of anything
            return True
        if scope.scope:  # the interpreter does not describe private members
            is_private = re.match(r"(_[^_]\w*)?__" if scope.span else "_", name)
            is_dictionary = any(base.target.name.endswith("TypedDict") for base in scope.bases)
            return bool(is_private) or is_dictionary or name in ("mro", "register")
        if not is_standard(scope.name):
            return bool(_OF_EVERY_MODULE.fullmatch(name))
        is_varying = name.isupper() or name[0] == "_" or _ON_OTHER_SYSTEMS.fullmatch(name)
        is_compiled = scope.name in ("os", "sys", "socket", "signal", "asyncio", "ctypes", "ssl")
        return name[:2] == "__" or bool(is_varying and (is_compiled or not scope.span))

    def is_closed(self, scope: Symbol, lookup: Lookup) -> bool:
        """Return whether neither a scope's code nor that of its decorators makes members."""
        is_source = scope.span and scope.span.file.endswith(".py")
        if scope.complete or not (scope.is_type and is_source) or scope.other_calls:
            return scope.complete
        module, applied = self.read_module(scope.module), list(self._decorators(scope, lookup))
        if not module or module.is_unread or self._text_of(scope.module, ".pyi"):
            return False
        # A metaclass may make members of a class's variables, without a sign of that.
        return not self._metaclasses(scope, lookup) and all(
            each and not is_dynamic_class(self._code_of(each)) for each in (scope, *applied)
        )

    def modules_extending(self, kind: Symbol, name: str) -> Iterator[Symbol]:
        """Yield the modules that define a name, and have a class that extends the type."""
        tables, names, modules = list(map(self._heirs, self._near(kind))), [kind.name], set()
        for base in names:
            for heir, module in (each for table in tables for each in table.get(base, ())):
                names += [heir] * (heir not in names)
                modules.add(module)
        defining = rf"{name}(?:(?<=def {name})\b|(?<=class {name})\b|(?<=[. ]{name}) *[:=][^=])"
        return self._matching(name, defining, kind, lambda module, _: module in modules)

    def modules_setting(self, name: str, owner: Symbol) -> Iterator[Symbol]:
        """Yield the modules that seem to set a member, and that name its owner's package."""
        package = self.home_of(owner).package
        setting = rf"""{name}(?:(?<=\.{name})(?<!self\.{name}) *=[^=]|(?<=, ["']{name})["'], )"""
        decorating = rf"\n@.*\)\n(?:@.*\n)*(?:def|class) {name}\b"

        def is_fit(module: str, text: str) -> bool:
            return module.startswith(package) or package in text

        for each in setting, decorating:
            yield from self._matching(name, each, owner, is_fit)

    def spells(self, scope: Symbol, name: str) -> bool:
        quoted = rf"""["'.:]{name}["'](?!.*:\n\s*raise\b)"""
        if scope.scope or not scope.name:
            code = _METHOD.sub(lambda m: m[0] * is_dynamic_class(m[0]), self._code_of(scope))
            return bool(re.search(quoted, code))
        written = re.compile(rf"{quoted}|\n(def |class )?{name}\b *[(:=]")
        texts = self._texts(self.home_of(scope).package)
        return scope.is_unread or any(name in text and written.search(text) for _, text in texts)

    def keeps_signatures(self, symbol: Symbol, lookup: Lookup) -> bool:
        applied = self._decorators(symbol, lookup)
        return all(each and self._keeps(self._code_of(each)) for each in applied)

    def makes_itself(self, kind: Symbol, lookup: Lookup) -> bool:
        metas = (meta for each in lookup.lineage(kind) for meta in self._metaclasses(each, lookup))
        return all(meta and CALL not in meta.members for meta in metas)

    def is_reassigned(self, kind: Symbol, name: str) -> bool:
        return bool(re.search(rf"self\.{name} *=[^=]", self._code_of(kind)))

    def is_followed(self, kind: Symbol, lookup: Lookup) -> bool:
        is_protocol = any(base.target.name.endswith("Protocol") for base in kind.bases)
        is_protocol |= "__subclasshook__" in kind.members
        is_protocol |= any(each.is_value for each in lookup.lineage(kind))  # its base is computed
        is_loose = kind.module.lstrip("_") in _LOOSE or kind.module in _LOOSE
        return not (is_protocol or is_loose)

    def is_record(self, kind: Symbol, lookup: Lookup) -> bool:
        bases = (base for each in lookup.lineage(kind) for base in each.bases)
        return any(base.target.name.endswith("TypedDict") for base in bases)

    def inferred(self, symbol: Symbol, receiver: object) -> Call | None:
        if symbol.made_by:
            return self._making(symbol)
        is_plain = all(_HARMLESS.fullmatch(e) or "property" in e for e in symbol.decorators)
        if symbol.kind in ("function", "method", "property") and is_plain and symbol.span:
            own = receiver if symbol.is_member and not symbol.is_static else None
            function = read_function(self._code_of(symbol), symbol.module, own)
            is_manager = any("manager" in each for each in symbol.decorators)
            return Call(function) if function and not is_manager else None
        return None

    def _near(self, symbol: Symbol) -> Collection[str]:
        """Return a symbol's package, and for a type also those that the project imports."""
        tops = (each.partition(".")[0] for each in self._imported if symbol.scope)
        return dict.fromkeys([self.home_of(symbol).package, *filterfalse(is_standard, tops)])

    def _matching(
        self, name: str, pattern: str, near: Symbol, is_fit: Callable[[str, str], bool]
    ) -> Iterator[Symbol]:
        """Yield the modules near a symbol whose text has a name and matches a pattern."""
        search = re.compile(pattern).search
        for module, text in (each for top in self._near(near) for each in self._texts(top)):
            checkpoint()
            if name in text and is_fit(module, text) and search(text):
                yield from filter(None, [self.read_module(module)])

    def _find_heirs(self, package: str) -> dict[str, list[tuple[str, str]]]:
        """Return each class's heirs and import aliases by its short name, with their modules."""
        heirs = defaultdict(list)
        for module, text in self._texts(package):
            for heir, bases in re.findall(r"class (\w+)(?:\[.*?\])?\(([^:]*)", text):
                for base in re.findall(r"(\w+)\b(?!\.)", bases):
                    heirs[base].append((heir, module))
            for found in re.finditer(r" as (_*[A-Z]\w*)", text):
                original = text[max(0, found.start() - 80) : found.start()].rpartition(" ")[2]
                heirs[original].append((found[1], module))
        return heirs

    def _making(self, variable: Symbol) -> Call | None:
        """Return the call that a variable is assigned, if it is never assigned anything else."""
        name, lines = variable.name, self.source(variable.span)
        if variable.is_member and not (lines and lines[0].lstrip().startswith("self.")):
            return None  # it may be a descriptor
        code, text = "\n".join(lines), self._text_of(variable.module, ".py") or ""
        is_plain = code.startswith(name) and not re.search(rf"global .*\b{name}\b", text)
        start = "^" if is_plain else r"(?:^\s*|self\.)"  # a function's own variable is another
        is_call = re.search(rf"= *{DOTTED}\((?s:[^()]|\([^()]*\))*\)\s*(#.*)?$", code)
        if not is_call or len(re.findall(rf"(?m){start}{name}\b[^=\n(]*=[^=]", text)) != 1:
            return None
        if (module := self.read_module(variable.module)) and name in module.patches:
            return None  # it is given members
        texts = () if variable.is_member else self._texts(self.home_of(variable).package)
        if any(f"{variable.module.rpartition('.')[2]}.{name} = " in text for _, text in texts):
            return None
        callee: Module | Member = Module(variable.module, "")
        for part in variable.made_by[0].split("."):
            callee = Member(callee, part)
        return Call(callee, has_more_arguments=True, has_more_keywords=True)

    def _decorators(self, symbol: Symbol, lookup: Lookup) -> Iterator[Symbol | None]:
        """Yield a symbol's decorators, without the standard ones that change nothing."""
        for name in ("".join(re.findall(f"^{DOTTED}", code)) for code in symbol.decorators):
            found = lookup.find(Reference(name, symbol.scope))
            is_own = found and not is_standard(found.module)
            if is_own or not _HARMLESS.fullmatch(name.rpartition(".")[2]):
                yield found

    def _metaclasses(self, kind: Symbol, lookup: Lookup) -> Sequence[Symbol | None]:
        """Return a class's own metaclass with its ancestors, apart from `type` and `ABCMeta`."""
        meta = kind.locals.get(METACLASS)
        if not isinstance(meta, Alias) or meta.target.name.endswith("ABCMeta"):
            return []
        if not (found := lookup.find(meta.target)):
            return [None]
        return [each for each in lookup.lineage(found) if each.name not in ("type", "ABCMeta")]

    def _code_of(self, symbol: Symbol) -> str:
        return "\n".join(self.source(symbol.span)) + "\n"

    def _read_texts(self, package: str) -> list[tuple[str, str]]:
        names = self._below(package) if self._place(package) else ()
        return [(name, text) for name in names if (text := self._text(name, ".py"))]

    def _parse(self, name: str) -> ParsedModule | None:
        return self._parse_lazily(name)

    def _locate(self, name: str) -> Place | None:
        if (copies := self._substitutes(name)) is None:
            return super()._locate(name)
        return next((each._place(name) for each in copies if isinstance(each, Modules)), None)

    def _is_described(self, name: str) -> bool:
        """Return whether a module is compiled, or is one that the project imports itself."""
        return super()._is_described(name) or name in self._imported


def _keeps_signature(source: str) -> bool:
    """Return whether a decorator, or the one that it makes, passes every call on as it is."""
    node = undecorated(parse_statement(source))
    if node.type == "class_definition":
        node = _functions_in(node).get("__call__", node)
    return node.type == "function_definition" and _gives_it_back(node, ())


def _gives_it_back(function: Node, outer: Container[str]) -> bool:
    """Return whether each result is an argument as it came, or a wrapper that passes calls on."""
    inner, body = _functions_in(function), child(function, "body")
    given = [name for name in _parameters(function) if not _is_changed(name, body)]
    returned = [parts_of(each) for each in statements(body) if each.type == "return_statement"]
    for name in (_unwrapped(each[0]) if each else "" for each in returned):
        if re.fullmatch(r"lambda (\w+): \1", name):
            continue
        if name in inner:
            if not (_passes_on(inner[name], given) or _gives_it_back(inner[name], given)):
                return False
        elif name not in given and name not in outer:
            return False
    return bool(returned)


def _passes_on(wrapper: Node, functions: Container[str]) -> bool:
    """Return whether a wrapper calls the decorated function with its own arguments, unchanged."""
    declared, body = parts_of(child(wrapper, "parameters")), wrapper.children[-1]
    written = [text_of(each).partition(":")[0].strip() for each in declared]
    calls = [e for e in descendants(body) if e.type == "call" and field(e, "function") in functions]
    passed = ([text_of(each) for each in parts_of(call.children[-1])] for call in calls)
    is_whole = all(each == written for each in passed) and "".join(written).count("*") == 3
    return bool(calls) and is_whole and not any(_is_changed(n, body) for n in _parameters(wrapper))


def _functions_in(node: Node) -> dict[str, Node]:
    found = map(undecorated, statements(node.children[-1]))
    return {field(each, "name"): each for each in found if each.type == "function_definition"}


def _parameters(function: Node) -> list[str]:
    declared = parts_of(child(function, "parameters"))
    return [name for each in declared for name in re.findall(r"^\**(\w+)", text_of(each))]


def _is_changed(name: str, body: Node | None) -> bool:
    """Return whether code may bind a variable again or change its items."""
    bound = rf"(?m)^\s*(\w+, *)*{name}(\[.*\])?(, *\w+)* *[+|]?=[^=]"
    emptied = rf"\bdel {name}\b|\b{name}\.(pop|update|setdefault)\("
    handed_over = rf"|[(, ]{name}[,)]" * name.startswith("kw")  # to what may change it
    return bool(re.search(f"{bound}|{emptied}{handed_over}", text_of(body)))


def _unwrapped(node: Node) -> str:
    """Return the name that an expression is, apart from a cast or the copying of a docstring."""
    plain = arguments_of(node)[0] if node.type == "call" else []
    if plain and short_name_of(node) in _SAME_AS_ARGUMENT:
        return _unwrapped(plain[0 if short_name_of(node) == "update_wrapper" else -1])
    return text_of(node)
