# MOVED
from docpeek.plugin.apis import Definition as Definition
from docpeek.plugin.apis import as_download as as_download
from docpeek.plugin.apis import deprecation_note as deprecation_note
from docpeek.plugin.apis import indented as indented
from docpeek.plugin.apis import labelled_item as labelled_item
from docpeek.plugin.apis import list_item as list_item
from docpeek.plugin.apis import paragraphs as paragraphs
from docpeek.plugin.apis import split_definitions
from docpeek.plugin.apis import titled as titled
from docpeek.plugin.apis import with_fences_closed as with_fences_closed

split = split_definitions  # RENAMED
