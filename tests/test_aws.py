"""The services of AWS, read from descriptions in botocore's format."""

import gzip
import json

import pytest

from helpers import codes, failure, inventory, names, query
from packages import install_python


def description(*operations):
    def member(shape, text):
        return {"shape": shape, "documentation": f"<p>{text}</p>"}

    shapes = {
        "Request": {
            "type": "structure",
            "required": ["Harbour"],
            "members": {
                "Limit": member("Count", "The most boats in one page."),
                "Harbour": member("Text", "Where they are <b>moored</b>."),
                "Filters": member("Filters", "Which boats count."),
            },
        },
        "Response": {"type": "structure", "members": {"Next": member("Text", "Where to go on.")}},
        "Filters": {"type": "list", "member": {"shape": "Filter"}},
        "Filter": {"type": "structure", "members": {"Rig": member("Rig", "The kind of sails.")}},
        "Rig": {"type": "string", "enum": ["sloop", "ketch"]},
        "Count": {"type": "integer"},
        "Text": {"type": "string"},
    }
    common = {"input": {"shape": "Request"}, "output": {"shape": "Response"}}
    described = {
        n: {"name": n, **common, "documentation": "<p>Tells of boats.</p>"} for n in operations
    }
    text = json.dumps({"operations": described, "shapes": shapes}, indent=2, separators=(",", ":"))
    return gzip.compress(text.encode())


@pytest.fixture(autouse=True)
def boto():
    services = {"dock": description("ListBoatsV2", "TagQLBoat", "DescribeDBs", "TagThing")}
    services |= {f"sea-{n}": description("TagThing") for n in range(4)} | {"wreck": b"{"}
    files = {f"botocore/data/{n}/2020-01-01/service-2.json.gz": d for n, d in services.items()}
    files["botocore/data/dock/2010-01-01/service-2.json.gz"] = description("Former")
    files["botocore/__init__.py"] = "NAMES = {('TagQLBoat', '_'): 'tagql_boat'}\n"
    install_python("botocore", files, "1.35")
    install_python("boto3", {"boto3/__init__.py": 'def client():\n    """Make a client."""\n'})


def test_an_operation_has_its_parameters_and_their_text():
    found = query("installed:boto3", "dock list_boats_v2").documents[0]
    assert (found.name, found.site) == ("dock.list_boats_v2", "aws:dock@1.35")
    whole = query("installed:boto3", content_id=found.content_id).documents[0]
    taken = "Harbour: str, Limit: int = ..., Filters: list[Filter] = ..."
    assert whole.signature == f"list_boats_v2(*, {taken}) -> Response"
    assert "- `Harbour`: Where they are **moored**." in whole.content
    assert "- `Rig: Literal['sloop', 'ketch'] = ...`: The kind of sails." in whole.content
    assert "- `Next: str = ...`: Where to go on." in whole.content
    source = query("aws:dock", content_id="list_boats_v2", part="source").documents[0]
    assert '"name":"ListBoatsV2"' in source.content and "TagThing" not in source.content


def test_methods_have_the_names_that_a_client_gives_them():
    listed = names(inventory("aws:dock", role="function"))
    assert sorted(listed) == [
        "dock.describe_dbs",
        "dock.list_boats_v2",
        "dock.tag_thing",
        "dock.tagql_boat",
    ]
    assert inventory("aws:dock", "get_paginator", match_mode="exact").checks[0].exists is None


def test_a_service_is_read_only_when_it_is_asked_for():
    assert [site.location for site in query("installed:boto3", "make a client").sites] == [
        "installed:boto3@1.0"
    ]
    found = query("installed:boto3", "dock: limit the boats in a page").documents[0]
    assert (found.site, found.part) == ("aws:dock@1.35", "Limit")


def test_a_broken_service_is_reported_and_hides_no_other():
    result = query("installed:boto3", "list_boats_v2")
    assert (names(result)[0], codes(result)) == ("dock.list_boats_v2", ["damaged-data"])
    result = query("installed:botocore", "tag_thing")
    assert names(result)[0] == "dock.tag_thing" and "other-services" in codes(result)
    assert failure(query, "aws:wreck", "x").code == "damaged-data"
    assert "Did you mean dock?" in str(failure(query, "aws:dokc", "x"))
