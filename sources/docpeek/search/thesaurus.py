"""Everyday programming words that stand for one another.

People ask in their own words, and documentation answers in its own. These groups are general
vocabulary: nothing here may belong to one site or one question.
"""

import functools

from docpeek.analysis.words import stem

_GROUPS = """
add append insert
allow permit enable
argument arg parameter param
application app
asynchronous async
attribute attr property
authentication auth login
authorization permission
begin start launch
big large huge
boolean bool
build compile
call invoke
change modify alter update edit
character char
check verify validate
choose select pick
combine merge join concatenate
command cmd
configuration config setting
connection conn
convert cast transform
copy clone duplicate
create make generate
current present
custom own customize
database db
decrease reduce
delete remove drop erase
dependency requirement
development dev
dictionary dict mapping
difference diff
directory folder dir
disable deactivate off
display show print
documentation docs doc
empty blank
environment env
error exception failure
execute run
exit quit terminate
fast quick speed performance
fetch retrieve download
find search locate lookup
float decimal
function func
hide conceal suppress
identifier id
ignore skip exclude
image picture
information info
initialize init
integer int
iterate loop
length size
library lib
limit maximum max
load read
message msg
minimum min
missing absent null
multiple several many
number count
option flag switch
parallel concurrent
password secret
raise throw
regex regexp
replace substitute
repository repo
save write store persist
send submit
sleep wait delay pause
small little tiny
sort order
split separate divide
statistics stats
stop cancel abort kill
string str text
temporary temp tmp
unique distinct
variable var
whitespace space
whole entire everything
"""


@functools.cache
def _by_stem() -> dict[str, list[str]]:
    result: dict[str, list[str]] = {}
    for group in map(str.split, _GROUPS.splitlines()):
        for word in group:
            result.setdefault(stem(word), []).extend(other for other in group if other != word)
    return result


def synonyms(word: str) -> list[str]:
    return _by_stem().get(stem(word), [])
