"""Whether the IDs that query-inventory prints each extract to one document of that name."""

import argparse
import asyncio
import random
import re

import docpeek
from docpeek.model import markdown

MARKUP = re.compile(r"(?<!\\)</?(?:span|div|p|a|dl|dt|dd|em|code|pre|ul|li|td|tr|section)[ >]|¶|§")


async def fault_of(item: docpeek.InventoryObject) -> str | None:
    try:
        (document,) = (await docpeek.query_content(content_id=item.content_id)).documents
    except docpeek.DocpeekError as error:
        return str(error)
    if (document.name, document.content_id) != (item.name, item.content_id):
        return f"came back as {document.name!r}"
    prose = "\n".join(markdown.prose(document.content.split("\n")))
    if MARKUP.search(re.sub(r"`[^`]*`", "", prose)):
        return "markup left"
    return None if document.content else "empty"


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locations", nargs="+")
    parser.add_argument("--each", type=int, default=200, help="how many a site")
    options = parser.parse_args()
    faults = 0
    for location in options.locations:
        objects = (await docpeek.query_inventory(location, results_max=10**6)).objects
        sample = random.Random(0).sample(objects, min(options.each, len(objects)))
        found = [(item, fault) for item in sample if (fault := await fault_of(item))]
        for item, fault in found[:10]:
            print(f"  {item.name} ({item.url}): {fault}")
        print(f"{location}: {len(sample) - len(found)} of {len(sample)}")
        faults += len(found)
    return int(faults > 0)


if __name__ == "__main__":
    raise SystemExit(asyncio.run(main()))
