"""One part of an object, sizes that hold for a whole document, and links that leave room."""

import pytest

from generators import PYTHON_API
from helpers import cli, codes, content_id, extract, failure, first, query, write
from packages import install_npm, install_python

DOCSTRINGS = {
    "sphinx": ":param depth: How deep,\n    in metres.\n:type depth: int\n:param wait: How long.",
    "google": "Args:\n    depth (int): How deep,\n        in metres.\n    wait: How long.",
    "numpy": "Parameters\n---\ndepth : int\n    How deep,\n    in metres.\nwait\n    How long.",
    "list": "* **depth** - How deep,\n  in metres.\n* **wait** - How long.",
    "wrapped": "* **depth** - How deep,\nin metres.\n* **wait** - How long.",
    "prose": "The *depth* is: How deep,\nin metres.\n\nIf *wait* is given: How long.",
}
MANUAL = """\
# dive

Dives.

## Options

### `-d N`
### `--depth=N`

How deep.

### `-D`

Debugs.

### `--[no-]mask`

Wears one.

## Settings

| Default | Name | Means |
|---|---|---|
| 3 | `tanks` | How many. |
| on | `lamp` | Whether it shines. |

- `gear`: What to take.
  - `fins`: For the feet.
- `spare`: What to leave.
  - `fins`: For later.

Start it so:

```sh
dive -d 3
```
"""


def part(location, name, wanted, **options):
    return query(location, content_id=name, part=wanted, **options).documents[0]


@pytest.fixture
def manual(tmp_path):
    return write(tmp_path / "manual", {"dive.md": MANUAL})


@pytest.mark.parametrize("name", PYTHON_API)
def test_a_parameter_comes_alone_under_its_objects_name(site, name):
    found = part(site(name), "tidepool.connect", "timeout")
    assert (found.name, found.part) == ("tidepool.connect", "timeout")
    assert "Seconds to wait" in found.content and "KELP" not in found.content
    assert "(…, timeout" in found.signature and "station" not in found.signature
    examples = part(site(name), "tidepool.connect", "examples").content
    assert ">>> connect(" in examples and "Seconds" not in examples


@pytest.mark.parametrize(
    ("name", "term", "wanted", "said"),
    [
        ("javadoc", "Gauge.read(3, units)", "hours", "how far to look"),
        ("doxygen", "Gauge::read(3, units)", "units", "name of the units"),
        ("rustdoc", "tide_pool::Gauge", "height", "height: T"),
    ],
)
def test_other_generators_have_parts(site, name, term, wanted, said):
    text = part("", query(site(name), term).documents[0].content_id, wanted).content
    assert said in text and len(text) < 120


@pytest.mark.parametrize("style", DOCSTRINGS)
def test_each_style_of_docstring(style):
    body = f"Dive.\n\n{DOCSTRINGS[style]}".replace("\n", "\n    ")
    install_python("sea", {"sea.py": f'def dive(depth, wait=2, mask=0):\n    """{body}\n    """'})
    depth, wait = (part("installed:sea", "dive", name) for name in ("depth", "wait"))
    assert "in metres" in depth.content and "How long" not in depth.content
    assert "How long" in wait.content and "deep" not in wait.content
    result = query("installed:sea", content_id="dive", part="mask")
    assert (result.documents[0].content, codes(result)) == ("`mask=0`", ["undescribed-part"])


def test_a_field_of_a_type_its_own_or_inherited():
    types = """
        interface Base { /** How deep. */ depth?: number }
        export interface Options extends Base { /** How long. */ wait: number; mask: boolean }
        export function dive(options?: More): void
        export interface More extends Options { lamp: boolean }
    """
    install_npm("sea", {"index.d.ts": types})
    assert part("npm:sea", "Options", "wait").content == "## `wait: number`\n\nHow long."
    assert part("npm:sea", "More", "depth").content == "## `depth?: number`\n\nHow deep."
    assert "How long" in part("npm:sea", "dive", "options.wait").content


@pytest.mark.parametrize(
    ("wanted", "name", "text"),
    [
        ("-d", "--depth", "### `--depth=N`\n\nHow deep."),
        ("depth", "--depth", "### `--depth=N`\n\nHow deep."),
        ("-D", "-D", "### `-D`\n\nDebugs."),
        ("--no-mask", "--mask", "### `--[no-]mask`\n\nWears one."),
        ("lamp", "lamp", "| --- | --- | --- |\n| on | `lamp` | Whether it shines. |"),
        ("spare.fins", "spare.fins", "- `fins`: For later."),
        ("Examples", "examples", "Start it so:\n\n```sh\ndive -d 3\n```"),
    ],
)
def test_options_rows_and_nested_entries(manual, wanted, name, text):
    found = part(manual, "./dive.md", wanted)
    assert found.part == name
    assert found.content.replace("|---|---|---|", "| --- | --- | --- |").endswith(text)


def test_an_unknown_part_gets_those_there_are(manual):
    error = failure(part, manual, "./dive.md", "snorkel")
    assert error.code == "unknown-part"
    assert "--depth, -D, --mask, tanks, lamp, gear, spare" in str(error)
    assert "one of: gear.fins, spare.fins." in str(failure(part, manual, "./dive.md", "fins"))
    assert "content ID" in cli("query-content", manual, "dive", "--part", "x", status=2).stderr
    assert "must be a string" in str(failure(part, manual, "./dive.md", 3))


@pytest.mark.parametrize(
    "term",
    [
        "connect timeout",
        "connect(timeout)",
        "how many seconds to wait for the buoy",
        "what does the timeout parameter of connect do",
    ],
)
def test_a_question_about_a_parameter_previews_it(furo, term):
    (found,) = [each for each in query(furo, term).documents if each.name == "tidepool.connect"]
    assert found.part == "timeout" and found.content.startswith("- **timeout**")
    assert query(furo, "tidepool.connect").documents[0].part is None


def test_a_cut_extract_offers_its_parts(furo):
    (offer,) = extract(furo, "tidepool.connect", lines_max=2).outline
    assert offer.parts[:3] == ("station", "timeout", "options") and "examples" in offer.parts
    listed = query(content_id=offer.content_id).documents[0].content
    assert listed == "\n".join(f"- `{name}`" for name in offer.parts)
    assert not extract(furo, "tidepool.connect").outline
    shown = cli("query-content", furo, "--content-id", "connect", "--lines-max", 2).stdout
    assert "`timeout`" in shown and "--part NAME" in shown


@pytest.fixture
def wide():
    parameters = ", ".join(f"option_{n}: int = {n}" for n in range(600))
    overloads = "".join(f"@overload\ndef many(a{n}): ...\n" for n in range(40))
    text = "word " * 2000
    install_python("wide", {"wide.py": f'def build({parameters}):\n    "{text}"\n{overloads}'})
    return "installed:wide"


def test_characters_bound_the_signature_the_text_and_the_outline(wide):
    result = query(wide, content_id="build", characters_max=3000)
    (cut,) = result.documents
    assert cut.truncated and codes(result) == ["line-cut", "signature-cut"]
    assert len(cut.signature + cut.content + "".join(cut.outline[0].parts)) <= 3000
    (shown,) = query(wide, "wide.build", characters_max=60, results_max=1).documents
    assert len(shown.signature + shown.content) <= 60
    assert part(wide, "build", "signature").content.count("option_") == 600


def test_lines_bound_overloads(wide):
    (cut,) = query(wide, content_id="many", lines_max=6).documents
    assert cut.truncated and len(f"{cut.signature}\n{cut.content}".split("\n")) <= 7


def test_a_plain_name_does_for_an_id_beside_a_location(furo, tmp_path):
    for name in ("tidepool.Gauge.read", "Gauge.read", "Gauge.read()"):
        assert query(furo, content_id=name).documents[0].name == "tidepool.Gauge.read"
    error = failure(query, furo, content_id="tidepool.conect")
    assert error.code == "bad-id" and "nearest names are: tidepool.connect" in str(error)
    assert "location" in str(failure(query, content_id="tidepool.connect"))
    install_python(
        "sea",
        {"sea.py": "def ZWJi(): ...\nclass A:\n  def go(): ...\nclass B:\n  def go(): ..."},
    )
    assert content_id("ebb") == "ZWJi"
    assert query("installed:sea", content_id="ZWJi").documents[0].name == "sea.ZWJi"
    assert "sea.A.go, sea.B.go" in str(failure(query, "installed:sea", content_id="go"))


def test_links_do_not_drown_an_extract(tmp_path):
    names = " ".join(f"[`f{n}`](api.md#f{n})" for n in range(100))
    text = f"""\
# Tide

See [the guide](guide.md) and [the guide again](guide.md), not [this](a.md). {names}
Then [the almanac](https://almanac.example/) and ![a chart](chart.png) or [`data`](data.zip).

- [Guide](guide.md)
"""
    folder = write(tmp_path / "docs", {"a.md": text, "chart.png": b"", "data.zip": b""})
    whole = first(folder, "Tide")
    base = folder.as_uri()
    assert f"See [the guide]({base}/guide.md) and the guide again, not" in whole.content
    assert f"[`f0`]({base}/api.md#f0)" in whole.content and " `f98` `f99`" in whole.content
    for kept in ("(https://almanac.example/)", f"({base}/chart.png)", f"- [Guide]({base}/"):
        assert kept in whole.content
    assert [asset.url for asset in whole.assets] == [f"{base}/chart.png", f"{base}/data.zip"]
