"""A site with so many names that their table is packed in several blocks."""

import pytest

from helpers import (
    cli,
    definition,
    exists,
    inventory,
    names,
    packed_inventory,
    page,
    query,
    write,
)

# With pages whose names start alike, and with names that are no ASCII or have no letter
OWNERS = {"index": "Front", **{f"p{n}": f"Pier{n}" for n in range(1, 13)}, "z": "Größe"}
MEMBERS = ["_", "größe", "moor", *(f"rope_{n}" for n in range(200))]


@pytest.fixture(params=["cache", "stored index"])
def harbour(request, serve, tmp_path):
    files, lines = {}, []
    for path, owner in OWNERS.items():
        members = [f"kit.{owner}.{member}" for member in MEMBERS]
        texts = "".join(definition(name, f"About {name}.") for name in members)
        head = f'<dl class="py class"><dt id="kit.{owner}">class {owner}</dt>'
        files[f"{path}.html"] = page(f"<h1>On {path}</h1>{head}<dd>{texts}</dd></dl>")
        lines.append(f"kit.{owner} py:class 1 {path}.html#$ -")
        lines += [f"{name} py:method 1 {path}.html#$ -" for name in members]
    web = serve(write(tmp_path / "harbour", files | {"objects.inv": packed_inventory(*lines)}))
    if request.param == "stored index":
        cli("index", web.url)
    return web.url


def test_it_answers_by_name_by_page_and_by_member(harbour):
    everywhere = inventory(harbour, "moor", results_max=100)
    assert sorted(names(everywhere)) == sorted(f"kit.{each}.moor" for each in OWNERS.values())
    for path, owner in OWNERS.items():
        ends = [f"kit.{owner}.{member}" for member in (*MEMBERS[:2], MEMBERS[-1])]
        assert exists(harbour, *ends) == [True, True, True]
        found = query(harbour, f"{owner}.größe").documents[0]
        assert (found.name, found.content) == (ends[1], f"About {ends[1]}.")
        # Only the entries of its page can tell a unit's role, which the markup has otherwise.
        (found,) = query(f"{harbour}/{path}.html#{ends[2]}").documents
        assert (found.name, found.role) == (ends[2], "method")
        listed = inventory(harbour, f"kit.{owner}.", results_max=500)
        assert {f"kit.{owner}.{member}" for member in MEMBERS} <= set(names(listed))
