# MOVED
from docpeek.sites.site import LocatedSection, locate_entry
from docpeek.sites.site import entry_named as entry_named
from docpeek.sites.site import members_of as members_of
from docpeek.sites.site import unit_of as unit_of

Found = LocatedSection  # RENAMED
at_entry = locate_entry  # RENAMED
