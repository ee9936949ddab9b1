"""The markup of Sphinx, its common themes and its common extensions."""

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
