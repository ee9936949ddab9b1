"""The module through which the interfaces reach the library."""

import os
import re

import pytest

from docpeek import facade
from helpers import REPOSITORY, cli


def test_it_offers_exactly_what_the_interfaces_use():
    code = "".join(path.read_text() for path in (REPOSITORY / "interfaces").rglob("*.py"))
    used = set(re.findall(r"\bfacade\.(\w+)", code))
    assert used == set(facade._imports())
    assert None not in [getattr(facade, name) for name in used]
    with pytest.raises(AttributeError, match="no attribute 'nothing'"):
        facade.nothing  # noqa: B018


def test_help_imports_no_operation():
    imported = cli("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "docpeek.facade" in imported
    assert not re.findall(r"docpeek\.(?:fetching|operations|rendering|settings)\S*", imported)
