# MOVED
from docpeek_processors.toolkit.html.steps import as_object as as_object
from docpeek_processors.toolkit.html.steps import define as define
from docpeek_processors.toolkit.html.steps import label_fields as label_fields
