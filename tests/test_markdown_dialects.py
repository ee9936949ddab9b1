"""What Hugo, Jekyll, MyST and Jupyter add to Markdown: code in tags, labels, keywords and cells."""

import json
import re

import pytest

from helpers import cli, extract, first, names, query, write

CODE = '# fetch it\nif x:\n\n    <script src="a.js"></script> <!-- a[0](b) -->'


@pytest.fixture
def read(tmp_path):
    def read(text, anchor="t"):
        folder = write(tmp_path / "docs", {"a.md": f"# T\n\n{text}\n"})
        return extract(folder, f"./a.md#{anchor}").content.replace(folder.as_uri(), "")

    return read


# Code in a template's tags


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("{{< highlight sh >}}", "{{< /highlight >}}"),
        ('{{<highlight "sh" "linenos=table,hl_lines=2">}}', "{{</highlight>}}"),
        ("{{% highlight sh %}}", "{{% / highlight %}}"),
        ('{{< code-block\n   lang="sh" >}}', "{{< /code-block >}}"),
        ('{{< tab codelang="sh" >}}', "{{< /tab >}}"),
        ("{% highlight sh linenos %}", "{% endhighlight %}"),
        ("{%- highlight sh -%}", "{%-endhighlight-%}"),
        ("{% highlight sh %}{% raw %}", "{% endraw %}{% endhighlight %}"),
        ("{% highlight sh %}\n{%- raw -%}", "{% endraw %}\n{% endhighlight %}"),
        ("{% raw %}{% highlight sh %}", "{% endhighlight %}{% endraw %}"),
        ("{% raw %}\n```sh", "```\n{% endraw %}"),
        ("{% codeblock lang:sh %}", "{% endcodeblock %}"),
        ("{{< text sh >}}", "{{< /text >}}"),
        ("{{< text syntax=sh snip_id=a >}}", "{{< /text >}}"),
        ("{% listing sh %}", "{% endlisting %}"),
    ],
)
def test_a_template_tag_holds_code(read, opener, closer, gap):
    text = read(f"Before.{gap}{opener}\n{CODE}\n{closer}{gap}After.")
    assert text == f"Before.\n\n```sh\n{CODE}\n```\n\nAfter."


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "1. So:\n   {% highlight c %}\n   #if A\n     b\n   {% endhighlight %}\n2. Next",
            "1. So:\n\n   ```c\n   #if A\n     b\n   ```\n\n2. Next",
        ),
        (
            "1. So: {% highlight c %}\n# if A\n    b\n{% endhighlight %}\n2. Next",
            "1. So:\n\n   ```c\n   # if A\n       b\n   ```\n\n2. Next",
        ),
        ("> {{< highlight c >}}\n> # a\n> {{< /highlight >}}", "> ```c\n> # a\n> ```"),
        ("So:\n    {% highlight c %}\n# a\n    {% endhighlight %}", "So:\n\n```c\n# a\n```"),
        ("<div>{% highlight c %}\n# a\nb{% endhighlight %}</div>", "```c\n# a\nb\n```"),
        ("{% highlight c %}f(){% endhighlight %}", "```c\nf()\n```"),
        ("Use {{< highlight html >}}<b>x</b>{{< /highlight >}} here.", "Use `<b>x</b>` here."),
        ("{% highlight md %}\n```\na\n```\n{% endhighlight %}", "````md\n```\na\n```\n````"),
        ('{{< code file="a.c" lang="c" >}}\n# a\n{{< /code >}}', '```c title="a.c"\n# a\n```'),
        ("{{< highlight md >}}\n{{</* note */>}}\n{{< /highlight >}}", "```md\n{{< note >}}\n```"),
        (
            "{% highlight liquid %}{% raw %}\n{% endhighlight %}\n{% endraw %}{% endhighlight %}",
            "```liquid\n{% endhighlight %}\n```",
        ),
        (
            "{% highlight c %}\n\nOpen.\n\n{% highlight c %}\n# a\n{% endhighlight %}",
            "{% highlight c %}\n\nOpen.\n\n```c\n# a\n```",
        ),
        ("Write {% raw %}{{ name }}{% endraw %} there.", "Write {{ name }} there."),
        ("{% comment %}\n# Plans\n\nSecret.\n{% endcomment %}\nAfter.", "After."),
        ("{{< example >}}\n<p>\n  a\n</p>\n{{< /example >}}", "```html\n<p>\n  a\n</p>\n```"),
        ("{% example html %}\n<b>a</b>\n{% endexample %}", "```html\n<b>a</b>\n```"),
        (":::{code-block} sh\n# a\n:::\n\nAfter.", "```{code-block} sh\n# a\n```\n\nAfter."),
        ('<code style="white-space: pre">a\n\n  # b</code>', "```\na\n\n  # b\n```"),
        ("<pre>\na[0](b)\n</pre>", "```\na[0](b)\n```"),
    ],
)
def test_code_in_its_surroundings(read, source, text):
    assert read(source) == text


@pytest.mark.parametrize(
    "text",
    [
        "```\n{% highlight c %}\n{% raw %}\n{% endraw %}\n{% endhighlight %}\n{: #a}\n```",
        "So:\n\n    {{< highlight c >}}\n    a\n    {{< /highlight >}}",
        "Open with `{% highlight c %}`.\n\nClose with `{% endhighlight %}`.",
        "{{< highlight c >}}\n\nIt is never closed.",
        "{{</* highlight c */>}}\n\n{{</* /highlight */>}}",
        '{% code title="a.c" %}\n\n```c\na\n```\n\n{% endcode %}',
        "{{< note >}}\nMind *it*.\n{{< /note >}}",
        "Open with {% comment %} like so.\n\n## Mind\n\nThis.\n\nClose with {% endcomment %}.",
        "{% comment %} opens one.\n\n## Mind\n\n{% endcomment %} closes it.",
        "Wrap it in {% comment %} and {% endcomment %} tags.",
        "Open with {% highlight c %} like so.\n\n## Mind\n\nClose with {% endhighlight %}.",
        "{{< example >}}\nTake two pumps.\n{{< /example >}}",
        '{{< only lang="go" >}}\n\n## Setup\n\nRun the `pump` first.\n\n{{< /only >}}',
        '{{< tab "Go" >}}\n\nSo:\n\n```go\na\n```\n\n{{< /tab >}}',
        "{{% tab go %}}\n*Soon*\n{{% /tab %}}",
        "{% if python %}\n*Soon*\n{% endif %}",
        "{#if open}\n\n{:else}\n\nA set {#1} and `a`{b}.",
        "See `{ref}` and {ref}`nowhere`.",
    ],
)
def test_other_tags_stay_as_written(read, text):
    assert read(text) == text


@pytest.mark.parametrize(
    ("pane", "tab", "info"),
    [
        ('lang="python"', 'header="One"', 'python title="One"'),
        ('lang="python"', 'header="One" lang="nim"', 'nim title="One"'),
        ("langEqualsHeader=true", 'header="Nim"', 'nim title="Nim"'),
        ("", '"One"', 'text title="One"'),
        ("langEqualsHeader=true", "Python", 'python title="Python"'),
    ],
)
def test_a_tab_takes_its_language_from_its_pane(read, pane, tab, info):
    opener, closer = f"{{{{< tabpane {pane} >}}}}", "{{< /tabpane >}}"
    tabs = f"{{{{< tab {tab} >}}}}\n{CODE}\n{{{{< /tab >}}}}\n" * 2
    assert read(f"{opener}\n{tabs}{closer}") == "\n\n".join(
        [opener, *[f"```{info}\n{CODE}\n```"] * 2, closer]
    )
    assert "```" not in read(f"{opener.replace('>', 'text=true >')}\n{tabs}{closer}")


def test_many_marks_that_are_never_closed_do_not_stall(read):
    text = read("{% highlight x %}\n" + "{{</* " * 200_000 + "\n{% endhighlight %}")
    assert text.startswith("```x\n{{</* {{</* ")


# Labels


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("## Hours\n{: #at}\n\nDawn.", "Dawn."),
        ("Hours\n-----\n{: .no_toc}\n{:.wide #at}\nDawn.", "Dawn."),
        ("## Hours {: .wide #at}\n\nDawn.", "Dawn."),
        ('{: id="at"}\n## Hours\n\nDawn.', "Dawn."),
        ("Dusk.\n{#at}\n## Hours\n\nDawn.", "Dawn."),
        ("Dusk.\n\nDawn\nagain.\n{:#at}", "Dawn\nagain."),
        ("Dusk.\n\n- one\n- two\n{: #at}", "- one\n- two"),
        ("Dusk.\n\n> Dawn.\n{: #at}", "Dawn."),
        ("Dusk.\n\n```\ndawn\n```\n{: #at}", "```\ndawn\n```"),
        ("Dusk.\n\n| a |\n| --- |\n| b |\n{: #at}", "| a |\n| --- |\n| b |"),
        ("Dusk.\n\nAt *dawn*{: #at} too.", "At *dawn* too."),
        ("Dusk.\n\nDawn.\n{: #at .warning}", "**Warning**\n\nDawn."),
        ("(other)=\n(at)=\n\n## Hours\n\nDawn.", "Dawn."),
        ("Dusk.\n\n```{math}\n:label: at\nx\n```", "```{math}\n:label: at\nx\n```"),
        (
            "Dusk.\n\n```{math}\n---\nname: 'at'\n---\nx\n```",
            "```{math}\n---\nname: 'at'\n---\nx\n```",
        ),
        ("Dusk.\n\n:::{note}\n---\nname: at\n---\nDawn.\n:::", "name: at\n\nDawn."),
        ("Dusk.\n\n$$\nx\n$$ (at)", "$$\nx\n$$ (at)"),
        ("Dusk.\n\n$$ x $$ (at)", "$$ x $$ (at)"),
        ("Dusk.\n\n:::{note}\n:name: at\nDawn.\n:::", "Dawn."),
    ],
)
def test_a_label_is_an_anchor(read, source, text):
    assert read(source, "at") == text


def test_a_labelled_heading_keeps_its_own_anchor(read):
    assert read("## Hours\n{: #at}\n\nDawn.", "hours") == "Dawn."


LABELLED = {
    "a/gates.md": "# Gates\n\n(Sluice-Timing)=\n## Hours\n\nAt dawn.\n\n"
    "## Upkeep\n{: #hinge_care}\n\nGrease.\n\n```md\n(example)=\n```\n",
    "locks.rst": "Locks\n=====\n\n.. _lock_fees:\n\nCosts\n-----\n\nTwo coins.\n",
    "start.md": "# Start\n\nRead {ref}`sluice-timing` first.\n",
    "z.md": "# Z\n\n(own)=\n## Elsewhere\n\nTheirs.\n",
}


@pytest.mark.parametrize("way", ["read", "skimmed", "indexed"])
def test_a_label_finds_its_section(tmp_path, way):
    others = {f"n{n}.md": f"# Note {n}\n\nSluice timing, hinge care." for n in range(120)}
    folder = write(tmp_path / "docs", LABELLED | (others if way == "skimmed" else {}))
    if way == "indexed":
        cli("index", folder)
    found = [names(query(folder, term))[0] for term in ("sluice-timing", "hinge_care", "lock_fees")]
    assert found == ["Hours", "Upkeep", "Costs"]


@pytest.mark.parametrize(
    ("reference", "words", "text"),
    [
        ("{ref}`sluice-timing`", "Hours", "At dawn."),
        ("{ref}`the fees <lock_fees>`", "the fees", "Two coins."),
        ("[](#sluice-timing)", "Hours", "At dawn."),
        ("[it](Sluice-Timing)", "it", "At dawn."),
        ("<project:#lock_fees>", "Costs", "Two coins."),
        ("[it](a/gates.md#hinge_care)", "it", "Grease."),
        ("{ref}`mine`", "Own", "Mine."),
        ("[it](#own)", "it", "Mine."),
    ],
)
def test_a_reference_leads_to_its_label_on_any_page(tmp_path, reference, words, text):
    page = f"# Start\n\nSee {reference}.\n\n(mine)=\n## Own\n\nMine.\n"
    folder = write(tmp_path / "docs", LABELLED | {"start.md": page})
    link = re.match(r"See \[(.*)\]\((.*)\)\.", extract(folder, "./start.md").content)
    assert link[1] == words and query(link[2]).documents[0].content.startswith(text)


def test_what_is_only_shown_as_code_is_no_label_and_no_reference(tmp_path):
    text = "{ref}`example` and ``{ref}`lock_fees` ``\n\n```\n{ref}`lock_fees`\n```"
    folder = write(tmp_path / "docs", LABELLED | {"start.md": f"# Start\n\n{text}"})
    assert extract(folder, "./start.md").content == text


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_reference_follows_a_label_that_appears_and_moves(tmp_path, is_indexed):
    label = "(fees)=\n# Fees\n\nTwo coins.\n"
    folder = write(tmp_path / "docs", {"start.md": "# Start\n\nSee {ref}`fees`.\n"})
    if is_indexed:
        cli("index", folder)
    for name, other in (("a.md", "b.md"), ("b.md", "a.md")):
        write(folder, {name: label, other: "# Other\n\nNothing.\n"})
        if is_indexed:
            cli("index", folder)
        assert f"/{name}#fees)" in extract(folder, "./start.md").content


# Keywords


@pytest.mark.parametrize(
    "front",
    [
        "---\nkeywords: [bilge, impeller]\n---",
        "---\nKeywords: bilge, impeller\n---",
        "---\nkeywords:\n  - bilge\ntags:\n  - impeller\n  - bilge\n---",
        '+++\ntags = ["bilge", "impeller"]\n+++',
        "---\ntitle: Pumps: all\nkeywords: [bilge, impeller]\n---",
    ],
)
def test_keywords_find_their_page(tmp_path, front):
    pumps = f"{front}\n# Pumps\n\nThey lift water.\n\n## Care\n\nOil them.\n"
    folder = write(tmp_path / "docs", {"a.md": pumps, "b.md": "# Nets\n\nThey catch fish.\n"})
    found = first(folder, "impeller")
    assert found.content.startswith("They lift water.\n\nKeywords: bilge, impeller\n\n## Care")


# Notebooks


def notebook_text(tmp_path, *cells):
    cells = [{"cell_type": "markdown", "source": c} if isinstance(c, str) else c for c in cells]
    folder = write(tmp_path / "docs", {"a.ipynb": json.dumps({"nbformat": 4, "cells": cells})})
    return extract(folder, "./a.ipynb#t").content


LEFT_OPEN = [
    '<div style="display:none">\nSecret.',
    "<span hidden>Secret.",
    "<b hidden>Secret.\n\nSecret.",
    "<table hidden><tr><td>Secret.",
    "<!-- Secret.",
    "<script>\nSecret.",
    "<style>.Secret {}",
]


@pytest.mark.parametrize("source", LEFT_OPEN)
def test_what_a_cell_leaves_open_ends_with_it(tmp_path, source):
    code = {"cell_type": "code", "source": "fill()"}
    text = notebook_text(tmp_path, "# T", source, code, "After.", "</div>\n\nLast.")
    assert text == "```\nfill()\n```\n\nAfter.\n\nLast."


@pytest.mark.parametrize("source", [*LEFT_OPEN, "<div hidden>\n" + "Secret.\n" * 50 + "</div>"])
def test_a_markdown_output_hides_what_a_cell_would(tmp_path, source):
    output = {"output_type": "display_data", "data": {"text/markdown": f"Full.\n\n{source}"}}
    text = notebook_text(tmp_path, "# T", {"cell_type": "code", "outputs": [output]}, "After.")
    assert text == "Output:\n\n```text\nFull.\n```\n\nAfter."


def test_cells_share_their_link_definitions(tmp_path):
    text = notebook_text(tmp_path, "# T\n\n[Tides][t]", "[t]: https://example.org/t")
    assert text == "[Tides](https://example.org/t)"
