"""VitePress's local index: MiniSearch's JSON, in a script that two other scripts lead to."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from docpeek.plugin import Passage, Reader, checkpoint, urls
from docpeek_processors.toolkit.data import text_of
from docpeek_processors.toolkit.js_strings import first_string


def read(theme: str, edition: str, reader: Reader) -> Iterator[Passage]:
    """The index keeps no text, but it does tell which words each section has."""
    folder, locale = urls.folder(theme), re.escape(edition.rstrip("/") or "root")
    script = reader.index(theme)
    for names in (r"VPLocalSearchBox\.", rf"@localSearchIndex{locale}\.|@localSearchIndexroot\."):
        patterns = (rf"{name}[\w-]+\.js" for name in names.split("|"))
        found = next(filter(None, (re.search(p, script.text) for p in patterns if script)), None)
        script = reader.index(folder + found[0]) if found else None
    if not script:
        return
    index = json.loads(first_string(script.text))
    field, words = str(index["fieldIds"]["text"]), defaultdict(list)
    for word, fields in index["index"]:
        checkpoint()
        for section in fields.get(field, ()):
            words[section].append(word)
    for section, url in index["documentIds"].items():
        stored = index["storedFields"][section]
        place = (
            url if stored["titles"] else url.partition("#")[0]
        )  # the first heading is the page's
        yield Passage(place, text_of(stored["title"]), " ".join(words[section]))
