"""VitePress's local index: MiniSearch's JSON, in a script that two other scripts lead to."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from docpeek.plugin import Download, Passage, Reader, checkpoint, urls
from docpeek_processors.toolkit.data import parsing, text_of
from docpeek_processors.toolkit.js_strings import first_string


def read(theme: str, edition: str, reader: Reader) -> Iterator[Passage]:
    """The index keeps no text, but it does tell which words each section has."""
    box = _named_in(reader.index(theme), "VPLocalSearchBox", reader)
    own = _named_in(box, f"@localSearchIndex{edition.rstrip('/')}", reader)
    if not (script := own or _named_in(box, "@localSearchIndexroot", reader)):
        return
    with parsing(script.url, reader):
        index = json.loads(first_string(script.text))
    field, words = str(index["fieldIds"]["text"]), defaultdict(list)
    for word, fields in index["index"]:
        checkpoint()
        for section in fields.get(field, ()):
            words[section].append(word)
    for section, url in index["documentIds"].items():
        stored = index["storedFields"][section]
        # The first heading is the page's.
        place = url if stored["titles"] else url.partition("#")[0]
        yield Passage(place, text_of(stored["title"]), " ".join(words[section]))


def _named_in(script: Download | None, name: str, reader: Reader) -> Download | None:
    """Another script in its folder, whose name ends in a hash."""
    found = script and re.search(rf"{re.escape(name)}\.[\w-]+\.js", script.text)
    return reader.index(urls.folder(script.url) + found[0]) if script and found else None
