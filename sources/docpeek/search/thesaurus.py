"""Synonyms for query expansion: everyday programming words that stand for one another.

People ask in their own words, and documentation answers in its own. These groups are general
vocabulary: nothing here may belong to one site or one question.
"""

import functools

from docpeek.analysis.words import stem

# The words of a line stand for one another. Those before a `>` stand for the others, but are never
# looked for: documentation does not use them, or their stem is another word's, as with "setting".
_GROUPS = """
add append insert
allow permit enable
argument arg parameter param
application app
asynchronous async
attribute attr property field
authentication auth login
average mean
begin start launch
big large huge
boolean bool
build compile
call invoke
change modify alter update edit
character char
check verify validate test
choose select pick
combine merge join concatenate
command cmd
compress zip
connection conn
convert cast transform
copy clone duplicate
create make generate
current present
custom own customize
database db
decrease reduce
delete remove drop erase
development dev
difference diff
directory folder dir
disable deactivate off
display show print
documentation docs doc
element item entry
empty blank
environment env
error failure
execute run
fast quick speed performance
fetch retrieve download
find search locate lookup
float decimal
function func
hex hexadecimal
hide conceal suppress
identifier id
ignore skip exclude
image picture
index position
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
repository repo
replace substitute
save write store persist
send submit
sleep wait delay pause
small little tiny
sort order
split separate divide
statistics stats
stop cancel abort kill
string str text
strip trim
temporary temp tmp
unique distinct
variable var
whitespace space
whole entire everything
authorization authorize > permission
setting settings > configuration config
configuration config
mapping > dictionary dict
dictionary dict
requirement requirements > dependency
dependency > requirement
exception exceptions > error raise throw
error > exception
terminate terminating terminated halt > exit quit stop kill
exit quit
regex regexp regexes > regular pattern
biggest greatest highest longest > largest maximum max
lowest least shortest > smallest minimum min
largest > maximum max
smallest > minimum min
nearest closest
total > sum
rid eliminate discard > remove delete
grab obtain > fetch retrieve read
determine detect tell know > check test
file files > path
contain > include member
exist exists > contain
substring > string slice
compare comparison equal
identical > equal same copy
reverse invert flip
descending > reverse sort
ascending alphabetical alphabetically > sort order
lowercase > lower
uppercase > upper
capitalize capital > upper
pad padding fill
parse > convert read
serialize > dump encode
deserialize > load decode parse
output > print write
input > read
filename > file name path
extension suffix
timestamp > time epoch
timezone > zone tz
today now > current
elapsed > duration time
milliseconds millisecond > millis
subtract minus
multiply multiplication product
power exponent
randomly randomize > random shuffle
occurrence occurrences occurence frequency > count
duplicate duplicates repeated > unique distinct
recursive recursively > walk tree
stderr > error
stdout > output
stdin > input
measure benchmark > time profile
subclass inherit
superclass parent
shell bash terminal > command
script program
computer machine host
finish finished > complete done wait
freeze freezes hang hangs > block
rename > move name
extract unpack
decimals > round precision
newline > line
nan > missing null
"""


@functools.cache
def _tables() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Return the two-way synonyms by stem, and the one-way ones by the word as it is written."""
    by_stem: dict[str, list[str]] = {}
    by_word: dict[str, list[str]] = {}
    for line in _GROUPS.splitlines():
        before, is_one_way, after = line.rpartition(">")
        group = after.split()
        for word in before.split():
            by_word.setdefault(word, []).extend(group)
        for word in () if is_one_way else group:
            by_stem.setdefault(stem(word), []).extend(other for other in group if other != word)
    return by_stem, by_word


def synonyms(word: str) -> list[str]:
    """Return the words to look for besides a folded word of a question."""
    by_stem, by_word = _tables()
    return list(dict.fromkeys([*by_word.get(word, ()), *by_stem.get(stem(word), ())]))
