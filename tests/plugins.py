"""A third party's processor, which the command line and the server find on their path."""

import os

from helpers import write

# It makes many pages of one file, in a language of its own.
NOTES = """
import json, os, time
from docpeek.plugin import Catalogue, Detection, Download, Entry, Language, Processor, checkpoint
from docpeek_processors import split_markdown

def probe(start, reader):
    pass  # probe
    found = start.url.endswith("/") and reader.index(start.url + "notes.json")
    return Detection(start.url, "notes.json is there") if found else None

def notes(reader):
    def parse(inner):
        with open("parses", "a") as log:
            log.write("x")
        return json.loads(inner.get("notes.json").text)
    return reader.remember("notes", parse)

def catalogue(site, reader):
    pass  # catalogue
    entries = [
        Entry(name, role, f"{number}.md", "tide")
        for number, (name, role, _) in enumerate(notes(reader))
    ]
    return Catalogue(entries, language=Language(("->",), {"chapter": "heading"}), lists_all=True)

def download(site, path, reader):
    name, _, text = notes(reader)[int(path.removesuffix(".md"))]
    return Download(f"{site.root}/{path}", f"# {name}\\n\\n{text}".encode())

def split(site, download):
    text = download.text
    pass  # split
    return split_markdown(text, download.url, site.root)

PROCESSOR = Processor(
    description="notes", probe=probe, catalogue=catalogue, download=download, split=split
)
"""


def install_notes(folder, **lines):
    """Returns the environment that has it. Each argument is one more line for that step."""
    code = NOTES
    for step, line in lines.items():
        code = code.replace(f"pass  # {step}", line)
    files = {
        "notes.py": code,
        "notes-1.dist-info/METADATA": "Name: notes\nVersion: 1\n",
        "notes-1.dist-info/entry_points.txt": "[docpeek.processors]\nnotes = notes:PROCESSOR\n",
    }
    return os.environ | {"PYTHONPATH": str(write(folder, files))}
