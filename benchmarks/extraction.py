"""The share of a site's objects and sections that extraction by content ID returns faithfully.

Faithful: the text is all there and in order, with its signature or title, little else comes with
it, no HTML or permalink sign is left over, and a CommonMark parser finds each code block verbatim
in a fence, plain tables as tables, and only absolute links.
"""

import argparse
import collections
import copy
import html
import json
import random
import re
import sys
import textwrap

from markdown_it import MarkdownIt
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

import kit

SITES = "python django pandas flask click requests sphinx cmake mkdocs typer drf".split()
CHROME = (
    ".//*[self::script or self::style or contains(@class,'headerlink') or "
    "contains(@class,'viewcode') or contains(@class,'linenos')]"
)
OPTIONAL = (
    ".//*[self::nav or self::button or self::svg or contains(@class,'contents ') or "
    "contains(@class,'sphx-glr-') or contains(@class,'mkdocstrings-source')]"
)
PLAIN_TABLE = (
    ".//table[.//thead and count(.//tr) > 1 and not(.//pre or .//ul or .//ol or .//dl or .//table "
    "or ancestor::table)]"
)
LINK_TARGET = re.compile(r"\]\((?:https?|file):(?:[^()\s]|\([^()\s]*\))*( \"[^\"]*\")?\)|```\S*")
MARKUP = re.compile(r"</?(?:span|div|p|a|dl|dt|dd|em|code|pre|ul|li|td|tr|section)[ >]|¶")


def without(parts: list, *paths: str) -> list:
    holder = kit.lxml.html.Element("div")
    holder.extend(copy.deepcopy(part) for part in parts)
    for path in paths:
        for element in holder.xpath(path):
            element.drop_tree()
    return holder


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def lines(code: str) -> str:
    return textwrap.dedent(
        "\n".join(line.rstrip() for line in code.expandtabs().splitlines() if line.strip())
    )


def fault(extent: kit.Extent, documents: list[dict]) -> str | None:
    if len(documents) != 1:
        return "no single document"
    output = "\n".join(documents[0].get(field) or "" for field in ("title", "signature", "content"))
    everything = without(extent.head + extent.body, CHROME).text_content()
    if MARKUP.search(output) and not MARKUP.search(everything):
        return "markup left"
    got = letters(html.unescape(LINK_TARGET.sub("", output)))
    body = without(extent.body, CHROME, OPTIONAL)
    wanted = letters(body.text_content())
    if LCSseq.similarity(wanted, got) < 0.98 * len(wanted):
        return "text missing"
    head = letters(without(extent.head, CHROME).text_content().replace("[source]", ""))
    if head and (len(got) < 0.9 * len(head) or fuzz.partial_ratio(head, got) < 90):
        return "signature missing"
    content = documents[0].get("content") or ""
    if len(letters(LINK_TARGET.sub("", content))) > 1.15 * len(letters(everything)) + 150:
        return "other text included"
    return markdown_fault(body, content)


def markdown_fault(body, content: str) -> str | None:
    tokens = MarkdownIt("commonmark").enable("table").parse(content)
    fences = [lines(token.content) for token in tokens if token.type == "fence"]
    for block in body.xpath(".//pre[not(ancestor::table[not(contains(@class,'highlight'))])]"):
        if (code := lines(block.text_content())) and not any(code in fence for fence in fences):
            return "code changed"
    if body.xpath(PLAIN_TABLE) and not any(token.type == "table_open" for token in tokens):
        return "table lost"
    for token in (child for parent in tokens for child in parent.children or []):
        if token.type in ("link_open", "image") and ":" not in str(
            token.attrs.get("href") or token.attrs.get("src")
        ):
            return "relative link"
    return None


def targets(site: str) -> list[tuple[str, str]]:
    """(object, relative URL): the inventory's unambiguous names, or else the site's sections."""
    search = kit.SITES / site / "search/search_index.json"
    if search.exists():
        places = [entry["location"] for entry in json.loads(search.read_text())["docs"]]
        return [(f"./{place}", place) for place in places if "#" in place]
    rows = kit.inventory(site)
    count = collections.Counter(name for name, _, _ in rows)
    return [(name, url) for name, _, url in rows if count[name] == 1 and "#" in url]


def stands_alone(path, url: str, extent: kit.Extent | None) -> bool:
    """Whether the anchor plainly opens a term or section of moderate size."""
    if not (extent and extent.head and 40 <= extent.end - extent.start <= 10_000):
        return False
    if not any(letters(part.text_content()) for part in extent.body):
        return False  # the text, if there is any, follows the definition list
    page = kit.page(path)
    element = page.ids[kit.unquote(url.partition("#")[2])]
    return page.spans[element][0] == extent.start or element in extent.head


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=SITES)
    parser.add_argument("--each", type=int, default=100, help="how many a site")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--need", type=float, default=0, help="the share that passes")
    parser.add_argument("--faults", action="store_true", help="print each fault")
    options = parser.parse_args()

    web = kit.Web()
    client = kit.Client(kit.fresh_home())
    total = collections.Counter()
    for site in options.sites:
        location, found = f"{web.url}/{site}", collections.Counter()
        candidates = targets(site)
        random.Random(options.seed).shuffle(candidates)
        for name, url in candidates:
            path, extent = kit.locate(site, url)
            if not stands_alone(path, url, extent):
                continue
            documents = client.documents(
                location=location,
                term=name,
                content_id=kit.content_id(location, name),
                lines_max=5000,
            )
            verdict = fault(extent, documents)
            found[verdict or "faithful"] += 1
            if verdict and options.faults:
                print(f"  {site}/{url}: {verdict}")
            if found.total() == options.each:
                break
        print(f"{site:14} {dict(found.most_common())}")
        total += found
    client.close()
    share = total["faithful"] / total.total()
    print(f"faithful {share:.3f} of {total.total()}; {dict(total.most_common())}")
    return int(share < options.need)


if __name__ == "__main__":
    sys.exit(main())
