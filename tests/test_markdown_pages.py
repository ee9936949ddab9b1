"""Markdown and MDX keep their text, and lose their markup."""

import pytest

from helpers import extract, inventory, names, write


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.mdx"):
        folder = write(tmp_path / "docs", {name: f"# T\n\n{text}\n"})
        return extract(folder, f"./{name}#t").content.replace(folder.as_uri(), "")

    return read


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    "text",
    [
        "A `<script>` tag, then `<div hidden>`.\n\nMore.",
        "Put a <script> tag in the head.\n\nMore.",
        "It returns List<String> or Map<K, V>.",
        "If a < b and c > d, see <https://example.org/a_b>.",
        "*One* __two__ \\* &amp; $a_1 * b_1$",
        "```html\n<!-- kept -->\n<div hidden>x</div>\nimport A from 'a'\n```",
        "````md\n```js\n# no heading\n```\n````",
        '```ts title="a.ts"\nlet a\n```',
        "$$\na_1 < b\n$$",
        "- one\n  - two\n- three",
        "> quoted\n>\n> ```\n> code\n> ```",
        "| a | b |\n| --- | --- |\n| `x \\| y` | z |",
        "import the module first.",
        "<style> blocks are scoped.\n\n```\n<style>a{}</style>\n```\n\nMore.",
        "<script> runs it.\n\nEnd it with `</script>`.",
        "| a | b |\n| --- | --- |\n| <input> | x |\n| <table> | y |",
        "- <source>\n- <time>",
    ],
)
def test_text_stays_as_it_was_written(read, text, name):
    assert read(text, name) == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('<Script src="a.js" />\n\nAfter.', "After."),
        ("import {\n  A,\n} from 'a'\n\nexport const b = {\n\n  c: 1,\n}\n\nAfter.", "After."),
        ("{/* one\n\ntwo */}\n\nA{/* b */} c. <!-- d -->", "A c."),
        ('<div className="grid" style={{ gap: 4 }}>\n    Indented.\n</div>', "Indented."),
        ("<div style={{ display: 'none' }}>Secret.</div>\n\nAfter.", "After."),
        ("<script>\nobey()\n</script>\n\nAfter.", "After."),
        ("Press <kbd>Esc</kbd> for <b>2<sup>8</sup></b>.", "Press `Esc` for **2^8**."),
        (
            '<Tabs>\n  <TabItem value="a" label="npm">\n    One.\n  </TabItem>\n'
            '  <TabItem value="yarn">Two.</TabItem>\n</Tabs>',
            "**npm**\n\nOne.\n\n**yarn**\n\nTwo.",
        ),
        (
            "<Tabs items={['npm', 'bun']}>\n<Tab>\n```sh\nnpm i\n```\n</Tab>\n"
            '<Tab><Snippet text="bun add" /></Tab>\n</Tabs>',
            "**npm**\n\n```sh\nnpm i\n```\n\n**bun**\n\n```\nbun add\n```",
        ),
        ('=== "pip"\n\n    One.\n\n=== "uv"\n\n    Two.', "**pip**\n\nOne.\n\n**uv**\n\nTwo."),
        ('<Callout type="warning">\n  Mind it.\n</Callout>', "> **Warning**\n>\n> Mind it."),
        (":::tip[Quick]\nMind it.\n:::", "> **Tip: Quick**\n>\n> Mind it."),
        ('!!! note "Why"\n\n    Mind it.\n\nAfter.', "> **Note: Why**\n>\n> Mind it.\n\nAfter."),
        (
            "<PropertiesTable\n  content={[\n    { name: 'size', type: 'number', isOptional: true,"
            "\n\n      description: 'At most > 1 ' + \"pool's\",\n"
            "      properties: [{ name: 'unit', type: `'l' | 'ml'` }] },\n  ]}\n/>",
            "- `size` (`number`, optional): At most > 1 pool's\n  - `unit` (`'l' | 'ml'`)",
        ),
        (
            "<TypeTable type={{ size: { type: 'number', default: 4, text: 'A Box<T>.' } }} />",
            "- `size` (`number`, default `4`): A Box\\<T>.",
        ),
        (
            '<ParamField path="size" type="number" required>\n  How many.\n</ParamField>',
            "- `size` (`number`, required)\n\n  How many.",
        ),
        (
            "<Card title=\"Wrap it\" snippets={[{ text: '<A>' }, { text: '  <B />' }]} />",
            "**Wrap it**\n\n```\n<A>\n  <B />\n```",
        ),
        ("<details>\n<summary>Why?</summary>\n\nBecause.\n\n</details>", "**Why?**\n\nBecause."),
        ('<CodeBlock language="js">\n{`a\n  b`}\n</CodeBlock>', "```js\na\n  b\n```"),
        (
            "<Steps>\n  <Step>\n    Do:\n    1. Stop\n       - now\n    2. Start\n\n    Done.\n"
            "  </Step>\n</Steps>",
            "Do:\n\n1. Stop\n   - now\n2. Start\n\nDone.",
        ),
        ("export const A = () => <b>Sad :(</b>\n\nAfter.", "After."),
        ("<Head><title>Sell</title></Head>\n<Script>{`x = 1`}</Script>\n\nAfter.", "After."),
        ("> One.\n>\n> <!--\n> a\n>\n> b\n> -->\n>\n> Two.", "> One.\n>\n> Two."),
        ("<pre><code>{`<a>\n  b`}</code></pre>", "```\n<a>\n  b\n```"),
        ('<CodeBlock language="ts">{`let a: B<c>`}</CodeBlock>', "```ts\nlet a: B<c>\n```"),
        ("<Grid header={['Size', 'Depth']} />", "- Size\n- Depth"),
        ("<Playground />", "(Not shown: the component Playground)"),
        ("| a |\n| - |\n| <Check size={18} /> |", "| a |\n| --- |\n| <Check /> |"),
        ('<Image alt="A pool" src="p.png" width={3} />', "![A pool](/p.png)"),
    ],
)
def test_markup_goes_and_its_text_stays(read, source, text):
    assert read(source) == text


def test_an_indented_heading_in_a_component_starts_a_section(tmp_path):
    text = "# T\n\n<Steps>\n    ## Fill\n\n    Open the tap.\n\n    ## Drain\n\n    Pull.\n</Steps>"
    folder = write(tmp_path / "docs", {"a.mdx": text})
    assert extract(folder, "./a.mdx#fill").content == "Open the tap."


@pytest.mark.parametrize(
    ("front", "title"),
    [
        ("---\ntitle: >-\n  Tide\n  pools\nauthors: [a]\n---", "Tide pools"),
        ("---\nseo:\n  title: Other\ntitle: 'It''s 1.10' # why\n---", "It's 1.10"),
        ("---\ntitle: 1.10\n---", "1.10"),
        ("---\ntitle: Setup: part one\n---", "Setup: part one"),
        ('+++\ntitle = "Tide pools"\n+++', "Tide pools"),
    ],
)
def test_front_matter_gives_the_title(tmp_path, front, title):
    folder = write(tmp_path / "docs", {"a.md": f"{front}\n\nText.\n"})
    assert names(inventory(folder)) == [title]
    assert extract(folder, "./a.md").content == "Text."


@pytest.mark.parametrize(
    ("heading", "title", "anchors"),
    [
        ("Pools {#own}", "Pools", ["own"]),
        ("Pools \\{#own\\}", "Pools", ["own"]),
        ("Pools {/*own*/}", "Pools", ["own", "pools-own"]),
        ("Pools [#own]", "Pools", ["own", "pools-own"]),
        ("Pools {.wide #own}", "Pools", ["own", "pools-wide-own"]),
        ('<a id="own"></a>Pools', "Pools", ["pools", "own"]),
        ("हिन्दी", "हिन्दी", ["हिन्दी"]),
    ],
)
def test_a_heading_has_its_own_anchor(tmp_path, heading, title, anchors):
    folder = write(tmp_path / "docs", {"a.md": f"# T\n\n## {heading}\n\nText.\n"})
    found = [extract(folder, f"./a.md#{anchor}") for anchor in anchors]
    assert {(each.name, each.content) for each in found} == {(title, "Text.")}


@pytest.mark.parametrize(
    ("first", "second", "anchor"),
    [
        ("## Use", "## Use", "use-1"),
        ("## [Use][site]", "## [Use][site]", "use-1"),
        ("## Use [![CI][site]][site]", "## Use [![CI][site]][site]", "use-cisite-1"),
        ("## Use <sup>2</sup>", "## Use <sup>2</sup>", "use-sup2sup-1"),
        ("(use)=\n## Use", "## Use", "use-2"),
        ("## Use {/* #own */}", "## Use {/* #own */}", "use--own-1"),
        ('<a id="use"></a>\n\n## Use', "## Use", "use-2"),
        ("> ## Use", "## Use", "use"),
    ],
)
def test_a_repeated_heading_keeps_the_anchor_that_content_ids_hold(tmp_path, first, second, anchor):
    text = f"# T\n\n{first}\n\nOne.\n\n{second}\n\nTwo.\n\n[site]: https://example.org\n"
    assert extract(write(tmp_path / "docs", {"a.md": text}), f"./a.md#{anchor}").content == "Two."


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("/docs/guide/setup#keys", "/01-guide/02-setup.mdx#keys"),
        ("/guide", "/01-guide/index.md"),
        ("./guide/setup", "/01-guide/02-setup.mdx"),
        ("guide/setup.html", "/01-guide/02-setup.mdx"),
        ("/blog/news", "/blog/news"),
    ],
)
def test_a_route_leads_to_its_file(tmp_path, read, link, target):
    write(tmp_path / "docs", {"01-guide/02-setup.mdx": "# Setup", "01-guide/index.md": "# Guide"})
    assert read(f"See [it]({link}).") == f"See [it]({target})."


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("## Ebb ##  \n##\tFlow\t#", ["Ebb", "Flow"]),
        ("## C#\n## Ebb ## Flow", ["C#", "Ebb ## Flow"]),
        ("Text\n   ## Ebb\nMore", ["Ebb"]),
        ("> Text\n## Ebb\n- Item\n## Flow", ["Ebb", "Flow"]),
        ("##Ebb\n\n####### Ebb\n\n\\## Ebb\n\n    ## Ebb\n\nText\n    ## Ebb", []),
    ],
)
def test_a_heading_after_hashes_is_as_commonmark_has_it(tmp_path, text, titles):
    folder = write(tmp_path / "docs", {"a.md": f"# T\n\n{text}\n"})
    assert set(names(inventory(folder))) == {"T", *titles}
