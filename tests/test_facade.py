"""The module through which the interfaces reach the library."""

import importlib
import os
import pkgutil
import re

import pytest

import docpeek
import docpeek_processors
from docpeek import facade
from docpeek.model.memo import lazy_pattern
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


def test_every_lazy_pattern_compiles():
    modules = [
        importlib.import_module(found.name)
        for package in (docpeek, docpeek_processors)
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    ]
    values = [value for module in modules for value in vars(module).values()]
    patterns = [value for value in values if type(value) is type(lazy_pattern(""))]
    assert len(patterns) > 300
    assert all(each.groups >= 0 for each in patterns)
