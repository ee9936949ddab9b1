"""The markup of Sphinx, its common themes and its common extensions."""

import dataclasses
import re

from docpeek.plugin import Download
from docpeek_processors.toolkit.html.dialect import Dialect

DIALECT = Dialect(
    # pydata's role=main also wraps its navigation, and Django's theme has no role at all.
    main=("article.bd-article", "[itemprop=articleBody]", "[role=main]", "#yui-main", "div.body"),
    drop=(
        ".viewcode-link, .viewcode-back, div.contents, .eqno, .prev-next-area, "
        ".prev-next-bottom, .sphx-glr-download-link-note, "
        ".footnote .label:not(dt), .footnote .backrefs, .fn-backref"
    ),
    boxes=".sd-tab-content, .tab-content",
    notes="div.topic, aside.topic, div.sidebar, aside.sidebar, details.sd-dropdown",
    labels=".rubric, .topic-title, .sidebar-title, .code-block-caption, .sd-tab-label",
    openers="span[id^=module-], p[id^=module-]",
    object_lists=True,
)

# A word of a literal, or one of Pygments' tokens. `ln` is a line's number.
_TOKEN = re.compile(
    rb'<span class="(?:pre|sig-paren|(?!ln)[a-z][a-z12]?)">'
    rb'(?:<span class="pre">([^<]*+)</span>|([^<]*+))</span>'
)


def without_tokens(download: Download) -> Download:
    """Half of a page's elements only colour its code, and each would be walked many times."""
    return dataclasses.replace(download, body=b"".join(filter(None, _TOKEN.split(download.body))))
