# MOVED
from docpeek_processors.toolkit.html.convert import anchors_comment, with_lost_anchors

note_of_anchors = anchors_comment  # RENAMED
with_earlier_anchors = with_lost_anchors  # RENAMED
