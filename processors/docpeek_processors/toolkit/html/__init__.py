"""The one pipeline that converts HTML to Markdown.

`convert` finds the content of a page, `cleaning` removes what a reader does not see, and `blocks`,
`inline` and `tables` write the rest. A format adds a `Dialect`, never a converter.
"""
