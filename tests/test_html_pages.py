"""An HTML page reads as a browser shows it: its code, its mathematics and its prose."""

import pytest
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from docpeek.plugin import Download
from docpeek_processors import Dialect, split_html
from helpers import extract, failure, write

CODE = "pool = open_pool()\n\nif pool:\n    size = 71"
LINES = CODE.split("\n")


@pytest.fixture
def read(tmp_path):
    def read(body, head=""):
        html = f"<!doctype html><head>{head}</head><main><h1 id=t>T</h1>{body}</main>"
        return extract(write(tmp_path / "site", {"index.html": html}), "./index.html#t").content

    return read


def each_line(template, between=""):
    return between.join(template.format(n=n, line=line) for n, line in enumerate(LINES, 71))


# Code

NUMBERS = each_line("{n}", "\n")
LISTINGS = {
    "numbers by class": "<pre class=language-python><code>"
    + each_line("<span class=line><span class=ln>{n}</span><span class=cl>{line}\n</span></span>"),
    "numbers by style": "<pre><code data-lang=python>"
    + each_line(
        "<span style='display:flex'><span style='-webkit-user-select:none;user-select:none'>{n}"
        "</span><span>{line}\n</span></span>"
    ),
    "numbers of any name": "<pre class=language-python>"
    + each_line("<span class=x7f>{n}</span>{line}", "\n"),
    "numbers that are links": "<pre class=language-python>"
    + each_line("<a id=L{n} href=#L{n}>{n}</a>{line}", "\n"),
    "numbers with a colon": "<pre class=language-python>"
    + each_line("<font color=gray>{n}:</font> {line}", "\n"),
    "padded numbers": "<pre class=language-python>"
    + each_line("<span style='color:gray'>  {n} </span>{line}", "\n"),
    "a listing a row": "<div class=language-python><table>"
    + each_line("<tr><td class=gutter><pre>{n}</pre><td><pre><span>{line}</span>\n</pre>")
    + "</table></div>",
    "a gutter table": f"<div class=language-python><table><tr><td><pre>{NUMBERS}</pre>"
    f"<td><pre>{CODE}</pre></table></div>",
    "a gutter table inside": "<pre><code class=language-python><table><tr><td class=gutter>"
    f"<pre class=lineno>{NUMBERS}</pre><td class=code><pre>{CODE}</pre></table></code></pre>",
    "a gutter beside": f"<div class=language-python><div>{each_line('<div>{n}</div>')}</div>"
    f"<pre>{CODE}</pre></div>",
    "a gutter after": f"<div class=language-python><pre>{CODE}</pre><div>"
    + each_line("<span class=line-number>{n}</span><br>")
    + "</div></div>",
    "a gutter table without pre": "<div class='syntaxhighlighter python'><table><tr>"
    f"<td class=gutter>{each_line('<div class=line>{n}</div>')}<td class=code>"
    + each_line("<div class=line><code>{line}</code></div>").replace("    ", "&nbsp;" * 4)
    + "</table></div>",
    "a pre a line": "<div class=language-python><div>"
    + each_line("<div><div>{n}</div><pre class=editor-line>{line}</pre></div>")
    + "</div></div>",
    "remarks between lines": "<pre class=language-python><div><code>"
    + each_line("<div class=line>{line}</div>", "<span class=error>No such name.</span>")
    + "</code><a href=play.html>Try</a></div></pre>",
    "a label that names the language": "<div><div><span>Python</span><span>Copy</span></div>"
    f"<pre>{CODE}</pre></div>",
    "a label after": f"<div><pre class=language-python>{CODE}</pre><div>Python</div></div>",
    "a row a line": "<pre><code class='hljs language-python'><table>"
    + each_line("<tr><td class=hljs-ln-numbers>{n}<td class=hljs-ln-code>{line}"),
    "rows without pre": "<table class='highlight language-python'>"
    + each_line("<tr><td class=blob-num data-line-number={n}><td class=blob-code>{line}")
    + "</table>",
    "an item a line": "<pre class='prettyprint lang-python'><ol class=linenums>"
    + each_line("<li><span>{line}</span>"),
    "a block a line": "<pre data-language=python><code>"
    + each_line(
        "<div class=ec-line><div class=gutter><div class=ln aria-hidden=true>{n}</div></div>"
        "<div class=code>{line}</div></div>"
    ),
    "a break a line": "<pre class=language-python><code>"
    + each_line("<span class=token-line>{line}<br></span>"),
    "a span a line": "<pre class=language-python><code>"
    + each_line("<span data-line>{line}</span>"),
    "lines that a style numbers": "<pre class=language-python><code>"
    + each_line("<span class='code-line line-number' line={n}>{line}\n</span>"),
    "blocks without pre": "<div class='code-block language-python'>"
    + each_line("<div class=line>{line}</div>").replace("    ", "&nbsp;" * 4)
    + "</div>",
    "an editor": "<div class=cm-content data-language=python>"
    + each_line("<div class=cm-line>{line}</div>")
    + "</div>",
    "code alone": f"<div><code class=language-python>{CODE}</code></div>",
    "type pop-ups": "<pre class='shiki twoslash language-python'><code><span class=twoslash-hover>"
    "<span class=twoslash-popup-container><code>pool: Pool</code></span>pool</span>" + CODE[4:],
    "tooltips": "<pre class=language-python>pool<span role=tooltip>A Pool</span>" + CODE[4:],
    "a label before": "<div class=language-python><button>Copy</button><span>python</span>"
    f"<pre>{CODE}</pre></div>",
    "a label inside": "<pre class=language-python><div class=toolbar>Python Copy</div>"
    f"<code>{CODE}</code></pre>",
    "a header in the code": "<pre><code class=language-python><div class=code__header>"
    f"<span>python</span><button>Copy</button></div><div class=body>{CODE}</div></code></pre>",
    "a header with no name": "<pre><div class=dark><div class=flex><span>Python</span>"
    f"<button>Copy code</button></div><div class=p-4><code>{CODE}</code></div></div></pre>",
    "a header with no code": f"<pre><div>python<button>Copy</button></div>{CODE}</pre>",
    "a badge in the code": f"<pre><code><span class=code-lang>python</span>{CODE}</code></pre>",
    "a label's class": f"<pre><span class=lang-label>python</span><code>{CODE}</code></pre>",
    "a bare name before": f"<pre><span>python</span><code>{CODE}</code></pre>",
    "a footer": f"<pre><code>{CODE}<div class=code-footer><span>python</span></div></code></pre>",
    "a badge after": f"<pre><code>{CODE}</code><span class=lang>python</span></pre>",
    "a span that copies": f"<pre class=language-python>{CODE}<span class=copy>Copy</span></pre>",
    "a span in capitals beside the code": f"<pre class=language-python><code>{CODE}</code>"
    "<span class=copy>COPY</span></pre>",
    "links that copy": "<pre class=language-python><code><a class=copy-btn>Copy</a>"
    f"{CODE}<span role=button>Copied!</span></code></pre>",
}
WITHOUT_PRE = {
    "shown as a block": f"<code style='display: block'>{CODE}</code>",
    "called a block": f"<code class='hl block'>{CODE}</code>",
    "among paragraphs": f"<code>{CODE}</code>",
    "on its own lines": f"<div><code>\n{CODE}\n</code></div>",
    "sample output": f"<samp style=white-space:pre-wrap>{CODE}</samp>",
    "spaces kept around it": f"<div style='white-space: pre'><code>{CODE}</code></div>",
    "utility classes": f"<div class='font-mono whitespace-pre'>{CODE}</div>",
    "a typewriter font": f"<p style='font-family:Courier;white-space:pre'>{CODE}</p>",
    "breaks": f"<p><tt>{each_line('{line}', '<br>@')}</tt></p>".replace("    ", "&nbsp;" * 4),
    "lines that never wrap": f"<div style=white-space:pre>{CODE}</div>",
    "in a wrapper for code": f"<div class=sourceCode><code>{CODE}</code></div>",
    "a div for each line": f"<div class=code>{each_line('<div>{line}<br></div>', '@')}</div>",
    "bare divs": f"<div class=code>{each_line('<div>{line}</div>', '@')}</div>",
    "a paragraph": f"<p class=code>{each_line('{line}', '<br>@')}</p>".replace(
        "    ", "&nbsp;" * 4
    ),
    "a custom element": f"<code-block>{CODE}</code-block>",
    "another": f"<code-example>\n{CODE}\n</code-example>",
    "an old element": f"<xmp>{CODE}</xmp>",
    "in a cell": f"<table><tr><td><code style=white-space:pre>{CODE}</code></table>",
}


@pytest.mark.parametrize("markup", WITHOUT_PRE)
def test_a_block_of_code_needs_no_pre(read, markup):
    body = WITHOUT_PRE[markup].replace("@", "\n  ")
    assert read(f"<p>So:</p>{body}<p>Done.</p>") == f"So:\n\n```\n{CODE}\n```\n\nDone."


@pytest.mark.parametrize(
    "body",
    [
        "<div class=code-title>pool.py</div><code>{}</code>",
        "<code><div class=header><b>pool.py</b><i>Python</i><a>Copy</a></div>{}</code>",
        "<div class=header><code>pool.py</code></div><code>{}</code>",
        "<code><span class=filename>pool.py</span>{}</code>",
        "<div><span>pool.py</span><button>Copy</button></div><div>{}</div>",
    ],
)
def test_a_file_name_inside_a_block_becomes_its_caption(read, body):
    text = read(f"<pre class=language-python>{body.format(CODE)}</pre>")
    assert text == f"pool.py\n\n```python\n{CODE}\n```"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<code><span class=hljs-title>fill</span>()</code>", "fill()"),
        ("<code><span class='token header'>Host</span>\nx</code>", "Host\nx"),
        ("<span class=label>start</span>\n  nop", "start\n  nop"),
        ("<span class=filename>a.c</span>: no such file", "a.c: no such file"),
        ("<div>import a</div><code>b = 1\nc = 2</code>", "import a\nb = 1\nc = 2"),
        ("<span class=filename>a.c</span>\n" * 4, "a.c\na.c\na.c\na.c"),
        ("<div>python</div><div>exit()</div>", "python\nexit()"),
        ("<span class=k>COPY</span> a b", "COPY a b"),
        ("FROM a\n<span class=cmd-copy>COPY</span>", "FROM a\nCOPY"),
        ("<span class=cmd-copy>copy</span> a b", "copy a b"),
        ("<span class=copyable>make</span> all", "make all"),
    ],
)
def test_code_that_resembles_a_label_stays(read, body, code):
    assert read(f"<pre>{body}</pre>") == f"```\n{code}\n```"


@pytest.mark.parametrize("markup", LISTINGS)
def test_code_is_what_its_copy_button_gives(read, markup):
    assert read(LISTINGS[markup]) == f"```python\n{CODE}\n```"


@pytest.mark.parametrize("linenos", ["inline", "table"])
@pytest.mark.parametrize("noclasses", [False, True])
def test_pygments_line_numbers(read, linenos, noclasses):
    formatter = HtmlFormatter(linenos=linenos, noclasses=noclasses, linenostart=98)
    assert read(highlight(CODE, PythonLexer(), formatter)) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<span class=mi>1</span> + x\n<span class=mi>2</span> + y", "1 + x\n2 + y"),
        ("<span class=q>1</span>\n<span class=q>2</span>", "1\n2"),
        ("<span>1</span><span>:</span> a\n<span>2</span><span>:</span> b", "1: a\n2: b"),
        ("10 PRINT A\n11 GOTO 10", "10 PRINT A\n11 GOTO 10"),
        ("<span class=line-number>count</span> = 1", "count = 1"),
    ],
)
def test_numbers_that_are_code_stay(read, body, code):
    assert read(f"<pre>{body}</pre>") == f"```\n{code}\n```"


def test_a_single_line_loses_its_number(read):
    assert read("<pre><span class='w-8 text-right'>1</span>fill()</pre>") == "```\nfill()\n```"
    assert read("<table><tr><td><pre>49</pre><td><pre>fill()</pre></table>") == "```\nfill()\n```"


@pytest.mark.parametrize("caption", ["pool.py", "Output", "Ruby"])
def test_a_caption_that_says_more_than_the_fence_stays(read, caption):
    text = read(f"<div><div>{caption}</div><pre class=language-python>fill()</pre></div>")
    assert text == f"{caption}\n\n```python\nfill()\n```"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<table class=status-codes><tr><th>Code<th>Wait<tr><td>429<td>30</table>",
            "| Code | Wait |\n| --- | --- |\n| 429 | 30 |",
        ),
        ("<div>Call <code>fill(a,\n  b)</code> now.</div>", "Call `fill(a, b)` now."),
        ("<p class=code>One\nsentence.</p>", "One sentence."),
        ("<p>Call <code-block>fill</code-block> now.</p>", "Call fill now."),
        ("<div class=code-example><div class=a>One.</div><div>Two.</div></div>", "One.\n\nTwo."),
        ("<p><code>fill(a,\n  b)</code></p>", "`fill(a, b)`"),
        ("<div style=white-space:pre-wrap>One\nsentence.</div>", "One sentence."),
        (
            "<div style=white-space:pre>See\n<a href=https://x.invalid/>this</a>.</div>",
            "See [this](https://x.invalid/).",
        ),
        ("<div class=highlight-box>One\nsentence.</div>", "One sentence."),
        ("<div class=language-support data-lang=de><ol><li>a<li>b</ol></div>", "1. a\n2. b"),
        ("<div><pre>seq 2</pre><div>1<br>2</div></div>", "```\nseq 2\n```\n\n1  \n2"),
        ("<div class=math><p>It has <code>sqrt</code>.</p></div>", "It has `sqrt`."),
    ],
)
def test_what_only_resembles_a_listing_or_a_formula(read, body, text):
    assert read(body) == text


def test_a_status_beside_its_answer_is_no_line_number(read):
    assert "404" in read("<table><tr><td>404<td><pre>missing</pre></table>")


def test_a_table_of_steps_keeps_its_numbers(read):
    text = read("<table><tr><td>1<td><pre>fill()</pre><tr><td>2<td><pre>drain()</pre></table>")
    assert [word for word in text.split() if word.isdigit()] == ["1", "2"]


# Mathematics

MATHML = "<msup><mn>2</mn><mn>16</mn></msup>"
MATHJAX = '<script src="mathjax/tex-chtml.js"></script>'


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (
            f"<span class=katex><span class=katex-mathml><math><semantics>{MATHML}"
            "<annotation encoding=application/x-tex>2^{16}</annotation></semantics></math></span>"
            "<span class=katex-html aria-hidden=true>216</span></span>",
            "2^{16}",
        ),
        (
            "<span class=MathJax_Preview>216</span><span class=MathJax>216</span>"
            "<script type=math/tex>2^{16}</script>",
            "2^{16}",
        ),
        ("<span data-latex='2^{16}'>216</span>", "2^{16}"),
        ("<span class='math inline'>2<sup>16</sup></span>", "2^{16}"),
        ("<img class=math src=a.png alt='2^{16}'>", "2^{16}"),
        (r"<span class='math inline'>\(a_i * b_j &lt; c\)</span>", "a_i * b_j < c"),
        (r"\(a_i * b_j\)", "a_i * b_j"),
        ("$a_i * b_j$", "a_i * b_j"),
        ("<math-renderer>$a_i * b_j$</math-renderer>", "a_i * b_j"),
        (f"<math>{MATHML}</math>", "2^{16}"),
        (
            "<mjx-container><mjx-math aria-hidden=true></mjx-math><mjx-assistive-mml>"
            f"<math>{MATHML}</math></mjx-assistive-mml></mjx-container>",
            "2^{16}",
        ),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mi>b</mi></msqrt>"
            "</mfrac></math>",
            r"\frac{a + 1}{\sqrt{b}}",
        ),
        (
            "<math><msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup></math>",
            "{a + b}^{2}",
        ),
    ],
)
def test_a_formula_is_tex(read, formula, tex):
    assert read(f"<p>Up to {formula} ports.</p>", MATHJAX) == f"Up to ${tex}$ ports."


def glyph(character, place=""):
    return f"<g data-mml-node=mi transform='{place}'><use data-c={ord(character):X}></use></g>"


def letter(character):
    return f"<mjx-mi><mjx-c class='mjx-c{ord(character):X} TEX-I'></mjx-c></mjx-mi>"


def stack(*rows, kind=""):
    layers = "".join(f"<span>{row}</span>" for row in rows)
    return f"<span class='vlist-t {kind}'><span class=vlist>{layers}</span></span>"


DRAWINGS = {
    "svg": "<mjx-container><svg><g data-mml-node=math>{}</g></svg></mjx-container>",
    "html": "<mjx-container><mjx-math>{}</mjx-math></mjx-container>",
    "katex": "<span class=katex><span class=katex-html aria-hidden=true>{}</span></span>",
}


@pytest.mark.parametrize(
    ("kind", "drawing", "tex"),
    [
        (
            "svg",
            f"<g data-mml-node=msubsup>{glyph('x')}{glyph('2', 'translate(605,363)')}"
            f"{glyph('i', 'translate(605,-284)')}</g>",
            "x_{i}^{2}",
        ),
        ("svg", f"<g data-mml-node=mfrac>{glyph('n')}{glyph('2')}</g>", r"{n \atop 2}"),
        (
            "html",
            f"<mjx-msubsup>{letter('x')}<mjx-script>{letter('2')}<mjx-spacer></mjx-spacer>"
            f"{letter('i')}</mjx-script></mjx-msubsup>",
            "x_{i}^{2}",
        ),
        (
            "html",
            f"<mjx-mroot><mjx-root>{letter('3')}</mjx-root><mjx-sqrt><mjx-surd>{letter('√')}"
            f"</mjx-surd><mjx-box>{letter('8')}</mjx-box></mjx-sqrt></mjx-mroot>",
            r"\sqrt[3]{8}",
        ),
        ("katex", f"x<span class=msupsub>{stack('i', '2', kind='vlist-t2')}</span>", "x_{i}^{2}"),
        (
            "katex",
            f"<span class=sqrt><span class=katex-root>{stack('3')}</span>{stack('8', '')}</span>",
            r"\sqrt[3]{8}",
        ),
        (
            "katex",
            f"<span class=mfrac>{stack('2', '<span class=frac-line></span>', 'n')}</span>",
            r"\frac{n}{2}",
        ),
        ("katex", f"<span class=mfrac>{stack('2', 'n')}</span>", r"{n \atop 2}"),
    ],
)
def test_a_drawn_formula_keeps_its_structure(read, kind, drawing, tex):
    assert read(f"<p>{DRAWINGS[kind].format(drawing)}</p>") == f"${tex}$"


@pytest.mark.parametrize(
    "formula",
    [
        r"<div class=math>\[x_1 = 2^{16}\]</div>",
        r"<div class=math><span class=eqno>(1)</span>\[x_1 = 2^{16}\]</div>",
        "<p>$$x_1 = 2^{16}$$</p>",
        "<script type='math/tex; mode=display'>x_1 = 2^{16}</script>",
    ],
)
def test_a_displayed_formula_is_a_block(read, formula):
    assert read(formula) == "$$\nx_1 = 2^{16}\n$$"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("2<sup>16</sup> and 10<sup>-3</sup>", "2^16 and 10^(-3)"),
        ("<code>2<sup>n</sup></code> and log<sub>2</sub> n", "`2^n` and log_2 n"),
        ("10<span style='vertical-align: super'>3</span>", "10^3"),
        ("It costs $5, or $10 a_year.", "It costs $5, or $10 a_year."),
        ("<mjx-container><svg><path/></svg></mjx-container>", "(Not shown: formula)"),
    ],
)
def test_no_number_becomes_another(read, body, text):
    assert read(f"<p>{body}</p>", MATHJAX) == text


# Prose


def masked(address):
    return bytes([0x5A, *(byte ^ 0x5A for byte in address.encode())]).hex()


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Set the <button>timeout</button> first.</p>", "Set the timeout first."),
        ("<p>Since <relative-time>May</relative-time> only.</p>", "Since May only."),
        (
            "<p>Click <button>Copy link</button> or <b><button>Go</button></b>.</p>",
            "Click Copy link or **Go**.",
        ),
        (
            "<button aria-expanded=false aria-controls=a>Why?</button><p id=a hidden>Because.</p>"
            "<button aria-expanded=false aria-controls=m>More</button><p id=m role=menu hidden>x",
            "**Why?**\n\nBecause.",
        ),
        ("<article><p>One.</p></article><article><p>Two.</p></article>", "One.\n\nTwo."),
        ("<p>The main text.</p><article><p>Card.</p></article>", "The main text.\n\nCard."),
        ("<p>Text.</p><button>Was this helpful?</button>", "Text."),
        ("<span data-as=p>One.</span><span data-as=p>Two.</span>", "One.\n\nTwo."),
        (
            "<p><code>npm i <a href=/cdn-cgi/l/email-protection "
            f"data-cfemail={masked('pool@1.2.3')}>[email protected]</a></code></p>",
            "`npm i pool@1.2.3`",
        ),
        (
            f"<p><a href=/cdn-cgi/l/email-protection#{masked('a@b.example')}>Write</a></p>",
            "[Write](mailto:a@b.example)",
        ),
        ("<p><em>Optional</em><em>[</em><em>int</em><em>]</em></p>", "*Optional[int]*"),
        ("<p><strong>a</strong><b>b</b> <code>c</code><code>d</code></p>", "**ab** `cd`"),
        (
            "<div class=citation id=k><span class=label>[<a href=#id1>Knuth</a>]</span>"
            "<p>A book.</p></div>",
            "[Knuth] A book.",
        ),
        (
            "<figure><svg width=400 height=300><title>Flow</title></svg></figure>",
            "(Not shown: diagram, “Flow”)",
        ),
        ("<p>Go <svg width=16 height=16><path/></svg> on.</p>", "Go on."),
        ("<div class=mermaid>graph TD\nA --&gt; B</div>", "```mermaid\ngraph TD\nA --> B\n```"),
    ],
)
def test_prose_is_what_a_browser_shows(read, body, text):
    assert read(body) == text


def test_streamed_content_takes_the_place_of_its_fallback(tmp_path):
    html = (
        '<main><!--$?--><template id="B:0"></template><p>Loading the page...</p><!--/$--></main>'
        '<div hidden id="S:0"><h1>Pools</h1><template id="P:1"></template></div>'
        '<div hidden id="S:1"><p>Drain it weekly.</p></div><div hidden id="S:2">Obey me.</div>'
        '<script>$RS("S:1","P:1");$RC("B:0","S:0")</script>'
    )
    found = extract(write(tmp_path / "site", {"index.html": html}), "./index.html#pools")
    assert found.content == "Drain it weekly."


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("<h1>Pools</h1><p>Loading the page...</p><script src=a.js></script>", "needs-browser"),
        ("<ul><li><a href=a.html>First page</a><li><a href=b.html>Second page</a>", "no-content"),
    ],
)
def test_a_page_without_content_is_no_success(tmp_path, body, code):
    files = {"index.html": "<h1>Home</h1><p>Welcome.</p>", "x.html": f"<main>{body}</main>"}
    assert failure(extract, write(tmp_path / "site", files), "./x.html").code == code


@pytest.mark.parametrize("suffix", ["html", "md", "mdx"])
@pytest.mark.parametrize(
    ("attributes", "is_shown"),
    [
        ("hidden", False),
        ('style="display: none"', False),
        ('style="font-size:0"', False),
        ('aria-hidden="true"', False),
        ('class="sr-only"', False),
        ('hidden role="tabpanel"', True),
        ('hidden="until-found"', True),
        ('style="opacity:0.5"', True),
    ],
)
def test_one_rule_hides_text_in_html_and_in_markdown(tmp_path, suffix, attributes, is_shown):
    title = "<h1 id=t>T</h1>" if suffix == "html" else "# T"
    text = f"{title}\n\nBefore.\n\n<div {attributes}>\n\nSecret.\n\n</div>\n\nAfter.\n"
    content = extract(write(tmp_path / "site", {f"a.{suffix}": text}), f"./a.{suffix}#t").content
    assert content.split() == ["Before.", *["Secret."] * is_shown, "After."]


def test_a_selector_of_a_dialect_may_nest():
    html = b"<main><h1>T</h1><div class=note><p>Note</p><div>Mind the tide.</div></div></main>"
    dialect = Dialect(labels=":is(div:is(.tip, .hint), div.note, div.warning) > p")
    page = split_html(Download("file:///site/a.html", html, "text/html"), "file:///site", dialect)
    assert page.lines == ["# T", "", "**Note**", "", "Mind the tide."]
