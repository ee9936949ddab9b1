"""Whether a query goes by meaning too, and with which model."""

from typing import TYPE_CHECKING

from docpeek.model.errors import DocpeekError
from docpeek.settings import flags
from docpeek.sites.site import Site

if TYPE_CHECKING:
    from docpeek.meaning.likeness import Likeness


def likeness_to(question: str, site: Site, stored_model: str | None = None) -> "Likeness | None":
    """An index's vectors decide the model. One that cannot be loaded costs a warning."""
    settings = site.context.settings
    if not (stored_model or settings.flags[flags.SEMANTIC].value == flags.Switch.ON):
        return None
    try:
        from docpeek.meaning.likeness import Likeness

        return Likeness(site, stored_model or settings.semantic_model, question)
    except DocpeekError as error:
        site.context.query.warn(error.problem)
        return None
