"""What is wrong with one use of a name, and how several possible values are judged together."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from docpeek.apis.arguments import Mismatch
from docpeek.model.api import Symbol
from docpeek.model.text import one_line, shorten

Severity = Literal["breaks", "deprecated", "unsure"]
WIDTH = 400  # of a line of source, a signature or a note in a finding
_GUESS = "Did you mean"
_SIMILARITY_MIN = 65  # of a name that is offered in place of another


class Fault(NamedTuple):
    """Something that is wrong with a use of a symbol, or of its member."""

    severity: Severity
    symbol: Symbol
    complaint: str  # follows the name, as in "has no keyword `bind`"
    member: str = ""  # if it is the symbol's member that is used
    signature: str = ""
    advice: str = ""
    place: int | None = None  # if it is not where the use starts
    shown: Symbol | None = None  # what there is more to read of, if not the symbol
    name: str = ""  # if it is not the symbol's or its member's
    mismatch: Mismatch | None = None  # of a call
    keywords: Sequence[str] = ()  # the parameters or the options that it is about

    def in_doubt(self, reason: str) -> "Fault":
        """Return the fault as one that is not certain."""
        if self.severity != "breaks":
            return self
        return self._replace(severity="unsure", complaint=f"{self.complaint}, unless {reason}")

    def message(self, name: str) -> str:
        """Return the complaint as a sentence, with the advice after it."""
        advice = re.sub(r"^Deprecated(:|$| (?=since))", "", one_line(self.advice))
        advice = advice.partition(" ```")[0].strip()  # without its example
        advice = advice.replace("since", "Since", 1) if advice.startswith("since") else advice
        return f"`{name}` {self.complaint}. {shorten(advice, WIDTH)}".rstrip()


# For one value: a fault, True if the use was checked and is right, or False if it could not be
Verdict = Fault | bool


def together(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the verdict on a use whose value may be any of several."""
    faults = [each for each in verdicts if isinstance(each, Fault)]
    if True in verdicts or not faults:
        return True in verdicts
    severities = {each.severity for each in faults}
    if "deprecated" in severities:
        return faults[0] if len(severities) == 1 else True
    if False in verdicts:
        return faults[0].in_doubt("the value is of another type")
    return next((each for each in faults if each.severity == "unsure"), faults[0])


def nearest_to(name: str, known: Iterable[str]) -> str:
    """Return the sentence that offers the most similar of some names, or nothing if none is."""
    from rapidfuzz import fuzz, process

    public = [each for each in known if each != name and (name[:1] == "_" or each[:1] != "_")]
    best = process.extractOne(
        name, public, scorer=fuzz.ratio, processor=str.lower, score_cutoff=_SIMILARITY_MIN
    )
    return f"{_GUESS} `{best[0]}`?" if best else ""


def without_guess(message: str) -> str:
    """Return a fault's message without what `nearest_to` offers."""
    return message.partition(f" {_GUESS} `")[0]
