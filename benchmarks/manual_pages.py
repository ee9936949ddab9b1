"""How many of the options that mandoc marks in some manual pages are found by name, and how fast.

The truth is each option at the start of a list's tag in `mandoc -T html`, or on a line of its own
above an indented block, which is how DocBook writes one. It needs man and mandoc.
"""

import argparse
import asyncio
import random
import re
import subprocess
import time
from collections import Counter

import lxml.html

import docpeek
import kit

BATCH = 200
PAGES = "rsync curl tar ssh ssh-keygen git-rebase git-log git-push grep find ls bash".split()
TAGS = "//dt | //p[following-sibling::*[1][@class='Bd-indent']]"
TIMED = (
    ("man:rsync", "--delete-after"),
    ("man:git", "git rebase --onto"),
    ("man:git", "--force"),
    ("man:git", "core.autocrlf"),
    ("man:git", "rename a branch"),
)


def options_of(page: str) -> list[str]:
    if not (file := subprocess.run(["man", "-w", page], capture_output=True).stdout.strip()):
        return []
    tree = lxml.html.fromstring(subprocess.check_output(["mandoc", "-T", "html", file]))
    found = []
    for tag in tree.xpath(TAGS):
        for argument in tag.xpath(".//var | .//i"):  # it may follow its option without a space
            if not argument.text_content().startswith("-"):
                argument.text = f" {argument.text or ''}"
        if (text := " ".join(tag.text_content().split())).startswith("-") and len(text) < 200:
            found += re.findall(r"(?:^|, )(--?[^\W_][\w.-]*\w|-\w)", text)
    return list(dict.fromkeys(found))


async def verdicts(page: str, options: list[str]) -> list[bool | None]:
    found = []
    for start in range(0, len(options), BATCH):
        names = [f"{page} {option}" for option in options[start : start + BATCH]]
        result = await docpeek.query_inventory(f"man:{page}", names, match_mode="exact")
        found += [check.exists for check in result.checks]
    return found


async def is_first(page: str, option: str) -> bool:
    """Whether the first result is on the page, and has the option in its tag."""
    result = await docpeek.query_content(f"man:{page}", f"{page} {option}", results_max=1)
    if not result.documents or result.documents[0].role != "option":
        return False
    (whole,) = (await docpeek.query_content(content_id=result.documents[0].content_id)).documents
    return option in whole.signature.replace("[no-]", "") + " " + whole.signature


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", default=PAGES)
    parser.add_argument("--no-timing", action="store_true")
    parser.add_argument("--most", type=int, default=1000, help="of each page's options")
    parser.add_argument("--show", type=int, default=0, help="how many misses of each page")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    columns = ("options", "first", "exist", "denied", "invented, denied")
    print(f"{'':16}" + "".join(f"{column:>{len(column) + 3}}" for column in columns))

    def show(label: str, counts: Counter[str]) -> None:
        print(f"{label:16}" + "".join(f"{counts[c]:{len(c) + 3},}" for c in columns), flush=True)

    for page in arguments.pages:
        if not (options := options_of(page)):
            continue
        options = random.Random(0).sample(options, min(len(options), arguments.most))
        missed = [option for option in options if not await is_first(page, option)]
        real = await verdicts(page, options)
        invented = await verdicts(page, [f"--{option.strip('-')}-quux" for option in options])
        numbers = len(options) - len(missed), real.count(True), real.count(False)
        counts = Counter(
            dict(zip(columns, (len(options), *numbers, invented.count(False)), strict=True))
        )
        show(page, counts)
        total += counts
        if arguments.show and missed:
            print("  ", *missed[: arguments.show])
    show("all", total)
    for location, term in () if arguments.no_timing else TIMED:
        env, seconds = kit.fresh_home(), []
        for _ in range(2):
            start = time.perf_counter()
            kit.run(env, "query-content", location, "--", term, check=True)
            seconds.append(time.perf_counter() - start)
        print(f"{location + ' ' + term:32}cold {seconds[0]:5.2f} s   warm {seconds[1]:5.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
