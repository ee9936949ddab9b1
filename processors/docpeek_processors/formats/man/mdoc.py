"""Rewrites the mdoc macros as man macros, so that one layout serves both."""

import re
from collections.abc import Iterable, Iterator

from docpeek_processors.formats.man.roff import Line

_FONTS = dict.fromkeys("Cm Ic Li Dv Er Ev Fl Nm Cd Fd Pa".split(), "C") | {"Sy": "B", "Ms": "B"}
_FONTS |= dict.fromkeys("Ar Em Va Vt Fa Ft Ad".split(), "I")
_FONTS |= dict.fromkeys("No Tn An Sx Mt Lk Lb St Eo Ec".split(), "R")
# Each encloses the rest of its line. With `o` and `c` after its first letter, it opens and closes.
_ENCLOSURES = {"Op": "[]", "Bq": "[]", "Pq": "()", "Dq": "“”", "Qq": '""', "Sq": "‘’", "Aq": "<>"}
_ENCLOSURES |= {"Brq": "{}", "Ql": "‘’"}
_OPENERS = {f"{name[:-1]}o": marks[0] for name, marks in _ENCLOSURES.items() if name != "Ql"}
_CLOSERS = {f"{name[:-1]}c": marks[1] for name, marks in _ENCLOSURES.items() if name != "Ql"}
_SYSTEMS = {"Ux": "UNIX", "Bx": "BSD", "Ox": "OpenBSD", "Nx": "NetBSD", "Fx": "FreeBSD"}
_SYSTEMS |= {"Dx": "DragonFly", "At": "AT&T UNIX", "Bsx": "BSD/OS", "Nd": r"\-"}
_OTHERS = "Ns Ap Pf Sm Xo Xc Xr Fn Fo Fc In Ta".split()
_CALLABLE = {*_FONTS, *_ENCLOSURES, *_OPENERS, *_CLOSERS, *_SYSTEMS, *_OTHERS}
_CLOSING = tuple(".,:;)]?!")
_BREAKS = {"Pp": "sp", "Lp": "sp", "Rs": "sp", "Re": "sp"}
_SILENT = ("Dd", "Dt", "Os", "Bk", "Ek", "Bf", "Ef", "Tg")
_RESULTS = {
    "Ex": "The exit status of {} is 0 on success, and greater than 0 after an error.",
    "Rv": "{} returns 0 on success. Otherwise it returns -1 and sets errno.",
}


def as_man(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield a page's lines with any mdoc macros rewritten."""
    writer, is_mdoc = _Writer(), False
    for line in lines:
        if is_mdoc := is_mdoc or line.request in ("Dd", "Dt"):
            yield from (Line(line.number, *each) for each in writer.rewrite(line))
        else:
            yield line
    yield from (Line(0, *each) for each in writer.flush())


class _Writer:
    """Gathers a paragraph's words, since a macro decides on the space before the next."""

    def __init__(self) -> None:
        self._text = self._name = self._section = ""
        self._is_joined = self._is_extended = self._is_literal = self._is_tag = False
        self._is_spaced = True
        self._lists: list[tuple[str, int]] = []  # each open one's kind, and its items so far
        self._parameters: int | None = None  # how many the open function has so far

    def flush(self) -> Iterator[tuple[str, str]]:
        if self._text:
            yield "", self._text
        self._text, self._is_tag = "", False

    def rewrite(self, line: Line) -> Iterator[tuple[str, str]]:
        """Yield the request and the text of each line that is complete after this one."""
        request, words = line.request, line.arguments if line.request else []
        starts_form = request in ("Nm", "Ft", "In", "Fd") and self._section == "SYNOPSIS"
        if starts_form and not self._is_extended:
            yield from (*self.flush(), ("br", ""))
        if not request and line.text:
            self._put(line.text)
        elif request in _CALLABLE:
            self._call([request, *words])
        elif request.startswith("%"):
            self._call([*words, "."])
        elif request in _RESULTS:
            self._put(_RESULTS[request].format(", ".join(words[1:]) or self._name))
        elif request not in _SILENT:
            yield from self.flush()
            yield from self._block(line, words)
        if (self._is_tag or self._is_literal) and not self._is_extended:
            yield from self.flush()

    def _block(self, line: Line, words: list[str]) -> Iterator[tuple[str, str]]:
        request = line.request
        if request in ("Sh", "Ss"):
            self._section = " ".join(words) if request == "Sh" else self._section
            self._lists, self._is_extended = [], False
            self._call(words)
            yield from ((request.upper(), ""), *self.flush())
        elif request == "Bl":
            kinds = (each for each in words if each not in ("-compact", "-offset", "-width"))
            yield "RS" if self._lists else "sp", ""
            self._lists.append(("-column" if "-column" in words else next(kinds, ""), 0))
            yield from [("TS", ""), ("", "l.")] if "-column" in words else ()
        elif request == "El" and self._lists:
            yield from [("TE", "")] if self._lists.pop()[0] == "-column" else ()
            yield from [("RE", ""), ("IP", "")] if self._lists else [("PP", "")]
        elif request == "It" and self._lists:
            kind, count = self._lists[-1]
            self._lists[-1] = kind, count + 1
            if words and kind != "-column":
                self._is_tag = True
                yield "TP", ""
            elif kind != "-column":
                yield "IP", f"{count + 1}." if kind == "-enum" else r"\(bu"
            self._call(Line(0, "", line.text.replace("\t", " Ta ")).arguments)
        elif request in ("Bd", "Ed"):
            self._is_literal = "-literal" in words or "-unfilled" in words
            yield "nf" if self._is_literal else "fi", ""
        elif request in ("Dl", "D1"):
            self._call(words)
            yield from (("nf", ""), *self.flush(), ("fi", ""))
        else:
            yield _BREAKS.get(request, request), line.text

    def _put(self, text: str, *, is_closing: bool = False, is_opening: bool = False) -> None:
        self._text += text if is_closing or self._is_joined or not self._text else f" {text}"
        self._is_joined = is_opening or not self._is_spaced

    def _call(self, words: list[str]) -> None:
        """Write a line's words, among which each macro takes those up to the next."""
        end = len(words)
        while end and words[end - 1] in _CLOSING:
            end -= 1
        calls: list[list[str]] = [["No"]]
        for word in words[:end]:
            calls += [[]] * (word in _CALLABLE)
            calls[-1].append(word)
        for call in calls:
            self._macro(call[0], call[1:])
            self._is_joined |= call == ["Fl"] and call is not calls[-1]  # as in `Fl Fl long`
        for macro, *_ in reversed(calls):
            if macro in _ENCLOSURES:
                self._put(_ENCLOSURES[macro][1], is_closing=True)
        self._words("No", words[end:])

    def _macro(self, macro: str, words: list[str]) -> None:
        own = next((n for n, word in enumerate(words) if word in (*_CLOSING, "|")), len(words))
        if macro in _ENCLOSURES or macro in _OPENERS:
            self._put(_OPENERS.get(macro) or _ENCLOSURES[macro][0], is_opening=True)
        elif macro in _CLOSERS or macro == "Ap":
            self._put(_CLOSERS.get(macro, "'"), is_closing=True, is_opening=macro == "Ap")
        elif macro in ("Xo", "Xc"):
            self._is_extended = macro == "Xo"
        elif macro == "Sm":
            self._is_spaced = words[0] == "on" if words else not self._is_spaced
            self._is_joined, words = self._is_joined and not self._is_spaced, []
        elif macro in ("Ns", "Ta"):
            self._put("\t" * (macro == "Ta"), is_closing=True, is_opening=True)
        elif macro in _SYSTEMS:
            self._put(_SYSTEMS[macro])
        elif macro == "Fl" and not own:
            self._put(r"\fC\-\fR")
        elif macro in ("Nm", "Ar") and not own:
            words = [self._name if macro == "Nm" else "file ...", *words]
        elif macro == "Fc":
            self._put(")" + ";" * (self._section == "SYNOPSIS"), is_closing=True)
            self._parameters = None
        elif macro == "Fa" and self._parameters is not None:
            self._put(", " * bool(self._parameters) + ", ".join(words), is_closing=True)
            self._parameters, words = self._parameters + 1, []
        elif macro in ("Pf", "Xr", "Fn", "Fo", "In") and words:
            own = 1 if macro == "Pf" else max(own, 1)
            first, rest, words = words[0], ", ".join(words[1:own]), words[own:]
            forms = {"Pf": first, "Fo": f"{first}(", "In": f"#include <{first}>"}
            ending = ";" * (macro == "Fn" and self._section == "SYNOPSIS")
            self._put(forms.get(macro, rf"\fC{first}\fR({rest}){ending}"), is_opening=macro == "Pf")
            self._parameters = 0 if macro == "Fo" else self._parameters
        self._name = self._name or ("".join(words[:1]) if macro == "Nm" else "")
        self._words(macro, words)

    def _words(self, macro: str, words: list[str]) -> None:
        for word in words:
            if re.fullmatch(r"[.,:;)\]?!(\[|]", word):
                self._put(word, is_closing=word in _CLOSING, is_opening=word in "([")
            elif (font := _FONTS.get(macro, "R")) == "R":
                self._put(word)
            else:
                self._put(rf"\f{font}{'-' * (macro == 'Fl')}{word}\fR")
