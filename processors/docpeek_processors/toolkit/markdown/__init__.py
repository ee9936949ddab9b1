"""Reading Markdown and MDX.

A page's blocks and tags are parsed into an HTML tree whose text is still Markdown. That tree is
cleaned and written as any other, so both kinds of page share one rule for what is hidden.
"""
