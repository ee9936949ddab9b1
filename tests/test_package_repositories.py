"""A bare name that leads to its package's repository, and git dependencies."""

import json
from pathlib import Path

import pytest

from helpers import (
    cli,
    cli_json,
    codes,
    configure,
    content_id,
    exists,
    first,
    names,
    query,
    write,
    zipped,
)
from packages import declare, install_npm, install_python, npm_files

QUESTION = "how many litres does a pool hold"
CODE = 'def soak():\n    """Wet a frond."""\n'
TYPES = {"index.d.ts": "/** Wet a frond. */\nexport declare function soak(): void;\n"}


def guide(litres, folder=""):
    return {f"{folder}docs/limits.md": f"# Limits\n\nA pool holds {litres} litres.\n"}


def project(version):
    stated = f'version = "{version}"' if version else 'dynamic = ["version"]'
    return {"pyproject.toml": f'[project]\nname = "kelp"\n{stated}\n', "kelp/__init__.py": CODE}


@pytest.fixture
def kelp(forge):
    """A repository that the user's git finds at GitHub's address."""
    forge.stand_in_for("https://github.com/")
    repository = forge.create("sea/kelp")
    repository.old = repository.commit(project("1.0") | guide("forty"), "v1.0")
    repository.commit(project("2.0") | guide("ninety"), "v2.0")
    return repository


def install(version="1.0", *links):
    links = links or ["Source, https://github.com/sea/kelp"]
    metadata = "".join(f"Project-URL: {link}\n" for link in links)
    return install_python("kelp", {"kelp/__init__.py": CODE}, version, metadata)


def matches(result):
    return [(site.location.partition(":")[0], site.version_match) for site in result.sites]


@pytest.mark.parametrize(
    "link",
    [
        "Source, https://github.com/sea/kelp",
        "Homepage, https://github.com/sea/kelp/#readme",
        "Bug Tracker, https://github.com/sea/kelp/issues",
        "Changelog, https://github.com/sea/kelp/blob/main/CHANGES.md",
        "Repository, git+ssh://git@github.com/sea/kelp.git",
        "Code, git://github.com/sea/kelp",
    ],
)
def test_a_package_without_a_site_is_read_from_its_repository_too(kelp, link):
    install("1.0", "Funding, https://github.com/sponsors/sea", link)
    found = query("kelp", QUESTION)
    assert "forty" in found.documents[0].content and codes(found) == []
    assert matches(found) == [("git+https", "exact"), ("installed", "exact")]
    assert "forty" in query("kelp", content_id=found.documents[0].content_id).documents[0].content
    assert first("kelp", "kelp.soak").defined_at == "kelp/__init__.py:1"


def test_resolve_shows_the_steps(kelp):
    install()
    steps = "\n".join(cli_json("resolve", "kelp")["steps"])
    assert "Repository: https://github.com/sea/kelp, from the package's metadata" in steps
    assert f"Tag: v1.0, guessed from the version; {kelp.old}" in steps
    assert "Folder: the top, where the manifest has version 1.0" in steps


def test_a_check_of_names_and_a_prefix_ask_no_repository(kelp, forge):
    install()
    assert exists("kelp", "kelp.soak") == [True]
    assert names(query("installed:kelp", "soak")) == ["kelp.soak"]
    assert forge.web.paths == []


def test_the_repository_stands_in_for_a_site_only_where_that_falls_short(kelp, forge, tiny, serve):
    links = f"Documentation, {tiny.url}/", "Source, https://github.com/sea/kelp"
    site = install("1.0", *links)
    assert matches(query("kelp", "tiny.ebb")) == [("http", "exact")] and forge.web.paths == []

    (site / "kelp-1.0.dist-info").rename(site.with_name("gone"))
    install("2.0", *links)
    found = query("kelp", QUESTION)
    assert "ninety" in found.documents[0].content and codes(found) == []
    assert names(query("kelp", content_id=content_id(f"{tiny.url}:tiny.ebb"))) == ["tiny.ebb"]

    shell = '<html><body><div id="app"></div><script src="/app.js"></script></body></html>'
    web = serve(write(site.with_name("shell"), {"index.html": shell}))
    install("2.0", f"Documentation, {web.url}/", links[1])
    found = query("kelp", QUESTION)
    assert "ninety" in found.documents[0].content
    assert "browser" in found.warnings[0].message and "its repository" in found.warnings[0].message


def test_a_site_of_another_version_stays_where_the_repository_has_no_guides(kelp, tiny):
    kelp.git("rm", "-r", "docs")
    kelp.commit(project("3.0") | {"README.md": "# Kelp\n\nA seaweed.\n"}, "v3.0")
    install("3.0", f"Documentation, {tiny.url}/", "Source, https://github.com/sea/kelp")
    found = query("kelp", "let the water out")
    assert names(found)[0] == "tiny.ebb" and codes(found) == ["other-version"]
    assert query("kelp", content_id=found.documents[0].content_id).documents[0].name == "tiny.ebb"


@pytest.mark.parametrize(
    "tag",
    ["3.1.0", "kelp-3.1", "kelp-v3.1.0", "kelp@3.1.0", "rel/kelp-3.1", "rel_3_1_0", "KELP_3_1"],
)
def test_the_usual_names_of_a_tag_are_found(kelp, tag):
    kelp.commit(project("3.1") | guide("two"), "wrack-3.1", "v3.1rc1", "v3.10", "v13.1")
    kelp.commit(project("3.1") | guide("seven"), tag)
    install("3.1")
    assert "seven" in first("kelp", QUESTION).content


@pytest.mark.parametrize("stated, match", [("2.9", "nearest"), ("", "unknown")])
def test_a_guessed_tag_is_not_exact_unless_the_manifest_agrees(kelp, stated, match):
    kelp.commit(project(stated) | guide("seven"), "v3.0")
    install("3.0")
    found = query("kelp", QUESTION)
    assert ("git+https", match) in matches(found) and codes(found) == ["other-version"]


def test_no_other_version_and_no_other_package_is_taken_for_it(kelp):
    kelp.commit({"pyproject.toml": '[project]\nname = "wrack"\nversion = "3.0"\n'}, "v3.0")
    for version in ("3.0", "4.0"):
        site = install(version)
        found = query("kelp", "wet a frond")
        assert matches(found) == [("installed", "exact")] and codes(found) == ["installed-fallback"]
        (site / f"kelp-{version}.dist-info").rename(site.with_name(version))


def test_a_repository_that_fails_costs_only_a_warning(kelp, forge):
    install()
    configure("deadline-seconds = 1")
    forge.login = "me:sesame"
    for options, cause in ({}, "login"), ({"offline": True}, "offline"):
        found = query("kelp", "wet a frond", **options)
        assert names(found) == ["kelp.soak"] and cause in found.warnings[0].message


def test_metadata_never_leads_to_a_folder_of_the_users(kelp):
    install("1.0", f"Source, git+file://{kelp.folder}", f"Repository, {kelp.folder}")
    assert matches(query("kelp", "wet a frond")) == [("installed", "exact")]


@pytest.fixture
def monorepo(forge):
    forge.stand_in_for("https://github.com/")
    repository = forge.create("sea/weeds")
    repository.commit({"package.json": '{"name": "weeds", "private": true}'})
    for name, litres in ("kelp", "forty"), ("wrack", "two"):
        files = npm_files(f"@sea/{name}", TYPES | guide(litres))
        repository.head = repository.commit({f"libs/{name}/{p}": text for p, text in files.items()})
    return repository


@pytest.mark.parametrize(
    "repository",
    [
        "sea/weeds",
        "github:sea/weeds",
        {"type": "git", "url": "git+https://github.com/sea/weeds.git", "directory": "./libs/kelp/"},
        {"url": "git@github.com:sea/weeds.git", "directory": "packages/moved"},
        "https://github.com/sea/weeds/tree/main/libs/kelp",
    ],
)
def test_a_package_is_found_in_its_monorepo(monorepo, repository):
    monorepo.commit({}, "@sea/kelp@1.0.0")
    monorepo.commit(guide("nine", "libs/kelp/"), "@sea/wrack@1.0.0", "v1.0.0")
    install_npm("@sea/kelp", TYPES, repository=repository)
    found = query("@sea/kelp", QUESTION)
    assert [each.content for each in found.documents] == ["A pool holds forty litres."]
    assert found.sites[0].location.endswith("/libs/kelp") and codes(found) == []


def test_a_monorepos_shared_guides_are_searched_too(monorepo):
    monorepo.git("rm", "-r", "libs/kelp/docs")
    monorepo.commit(guide("six") | {"libs/kelp/README.md": "# Kelp\n\nA seaweed.\n"}, "v1.0.0")
    install_npm("@sea/kelp", TYPES, repository="sea/weeds")
    (found,) = query("@sea/kelp", QUESTION).documents
    assert "six" in query("@sea/kelp", content_id=found.content_id).documents[0].content


def test_a_package_without_documents_still_gets_its_monorepos_guides(monorepo):
    monorepo.git("rm", "-r", "libs/kelp/docs")
    monorepo.commit(guide("six"), "v1.0.0")
    install_npm("@sea/kelp", TYPES, repository="sea/weeds")
    found = query("@sea/kelp", QUESTION)
    assert "six" in found.documents[0].content and codes(found) == []


def test_a_commit_that_the_package_states_needs_no_tag(monorepo):
    install_npm("@sea/kelp", TYPES, repository="sea/weeds", gitHead=monorepo.head)
    monorepo.commit(guide("nine", "libs/kelp/"), "v1.0.0")
    assert "forty" in first("@sea/kelp", QUESTION).content
    install_npm("@sea/kelp", TYPES, repository="sea/weeds", gitHead="1" * 40)  # never pushed
    assert "nine" in first("@sea/kelp", QUESTION).content


def test_a_crate_is_read_at_the_commit_that_it_was_published_from(forge, serve, tmp_path):
    repository = forge.create("weeds")
    manifest = f'[package]\nname = "kelp"\nversion = "1.0.0"\nrepository = "{repository.url}"\n'
    crate = {"Cargo.toml": manifest, "src/lib.rs": "pub fn soak() {}\n"}
    commit = repository.commit({f"kelp/{p}": t for p, t in (crate | guide("forty")).items()})
    stated = json.dumps({"git": {"sha1": commit}, "path_in_vcs": "kelp"})
    write(tmp_path / "kelp", crate | {".cargo_vcs_info.json": stated})
    write(Path(), {"Cargo.toml": f'[dependencies]\nkelp = {{ path = "{tmp_path}/kelp" }}\n'})
    assert query("kelp", QUESTION).sites[0].location == repository.at(f"{commit}/kelp")


def test_a_java_library_is_found_through_its_parents_scm(forge, tmp_path):
    repository = forge.create("weeds")
    parent = "<groupId>org.sea</groupId><artifactId>weeds</artifactId><version>1.0</version>"
    scm = f"<scm><connection>scm:git:{repository.url}.git</connection></scm>"
    poms = {
        "weeds": f"<project>{parent}<packaging>pom</packaging>{scm}</project>",
        "kelp": f"<project><parent>{parent}</parent><artifactId>kelp</artifactId></project>",
    }
    files = {"pom.xml": poms["weeds"], "kelp/pom.xml": poms["kelp"]} | guide("forty", "kelp/")
    repository.commit(files, "weeds-1.0")
    home = tmp_path / "maven/org/sea"
    write(home, {f"{name}/1.0/{name}-1.0.pom": text for name, text in poms.items()})
    source = zipped({"org/sea/Kelp.java": "package org.sea;\npublic class Kelp {}\n"})
    write(home, {"kelp/1.0/kelp-1.0-sources.jar": source})
    used = "<groupId>org.sea</groupId><artifactId>kelp</artifactId><version>1.0</version>"
    used = f"<dependency>{used}</dependency>"
    write(
        Path(),
        {"pom.xml": f"<project><dependencies>{used}</dependencies></project>"},
    )
    found = query("kelp", QUESTION)
    assert "forty" in found.documents[0].content and found.sites[0].version_match == "exact"
    forge.login = "me:sesame"
    assert "installed-fallback" in codes(query("kelp", "Kelp"))


PYTHON_LOCKS = {
    "uv.lock": '[[package]]\nname = "kelp"\nsource = {{ git = "{url}?branch=main#{commit}" }}',
    "poetry.lock": (
        '[[package]]\nname = "kelp"\nversion = "1.0"\n[package.source]\ntype = "git"\n'
        'url = "{url}"\nreference = "main"\nresolved_reference = "{commit}"'
    ),
    "pdm.lock": '[[package]]\nname = "kelp"\ngit = "{url}"\nref = "main"\nrevision = "{commit}"',
    "pylock.toml": (
        '[[packages]]\nname = "kelp"\n[packages.vcs]\ntype = "git"\nurl = "{url}"\n'
        'commit-id = "{commit}"'
    ),
    "Pipfile.lock": '{{"default": {{"kelp": {{"git": "{url}", "ref": "{commit}"}}}}}}',
    "requirements.txt": "kelp @ git+{url}@{commit}",
}


@pytest.mark.parametrize("file", PYTHON_LOCKS)
def test_a_python_git_dependency_is_read_at_its_locked_commit(kelp, file):
    declared = f'[project]\nname = "app"\ndependencies = ["kelp @ git+{kelp.url}@main"]\n'
    locked = PYTHON_LOCKS[file].format(url=kelp.url, commit=kelp.old)
    write(Path(), {"pyproject.toml": declared, file: locked})
    found = query("kelp", QUESTION)
    assert "forty" in found.documents[0].content and found.sites[0].version_match == "exact"
    assert query("pypi:kelp", "soak").sites[0].location == kelp.at(f"{kelp.old}/~pypi")
    assert names(query(term="wet a frond")) == ["kelp.soak"]


def test_an_installed_git_dependency_is_read_at_its_own_commit_before_any_site(kelp, tiny):
    site = install("1.0", f"Documentation, {tiny.url}/")
    stated = {"url": kelp.url, "vcs_info": {"vcs": "git", "commit_id": kelp.old}}
    write(site, {"kelp-1.0.dist-info/direct_url.json": json.dumps(stated)})
    kelp.commit(guide("seven"), "v1.0")
    found = query("kelp", QUESTION)
    assert "forty" in found.documents[0].content and tiny.paths == []
    assert matches(found) == [("git+http", "exact"), ("installed", "exact")]


def test_a_git_dependency_that_is_not_locked_is_not_called_exact(kelp):
    write(Path(), {"requirements.txt": f"kelp @ git+{kelp.url}@main"})
    found = query("kelp", QUESTION)
    assert "ninety" in found.documents[0].content and found.sites[0].version_match == "unknown"


NPM_LOCKS = {
    "package-lock.json": (
        '{"packages": {"node_modules/kelp": {"version": "1.0.0", '
        '"resolved": "git+ssh://git@github.com/sea/kelp.git#COMMIT"}}}'
    ),
    "yarn.lock": (
        '"kelp@sea/kelp#main":\n  version "1.0.0"\n'
        '  resolved "https://codeload.github.com/sea/kelp/tar.gz/COMMIT"\n'
    ),
    "yarn.lock ": (
        '"kelp@sea/kelp#main":\n  version: 1.0.0\n'
        '  resolution: "kelp@https://github.com/sea/kelp.git#commit=COMMIT"\n'
    ),
    "pnpm-lock.yaml": (
        "importers:\n  .:\n    dependencies:\n      kelp:\n        specifier: sea/kelp#main\n"
        "        version: https://codeload.github.com/sea/kelp/tar.gz/COMMIT\n"
    ),
    "bun.lock": '{"packages": {"kelp": ["kelp@github:sea/kelp#SHORT", {}, "sea-kelp-SHORT"]}}',
}


@pytest.mark.parametrize("file", NPM_LOCKS)
def test_an_npm_git_dependency_is_read_at_its_locked_commit(kelp, forge, file):
    forge.stand_in_for("ssh://git@github.com/")
    commit = kelp.commit(npm_files("kelp", TYPES) | guide("six"), "locked")
    kelp.commit(guide("nine"))
    declare(dependencies={"kelp": "sea/kelp#main"})
    write(
        Path(),
        {file.strip(): NPM_LOCKS[file].replace("COMMIT", commit).replace("SHORT", commit[:7])},
    )
    assert "six" in first("kelp", QUESTION).content
    assert query("npm:kelp", "soak").sites[0].location.endswith(f"@{commit}/~npm")


def test_a_git_dependency_may_go_by_another_name(kelp):
    commit = kelp.commit(npm_files("kelp", TYPES))
    declare(dependencies={"fork": f"git+{kelp.url}#{commit}"})
    assert exists("npm:fork", "soak") == [True]


def test_a_crate_from_git_is_read_at_its_locked_commit(kelp):
    crate = '[package]\nname = "kelp"\nversion = "1.0.0"\n'
    commit = kelp.commit({"rust/Cargo.toml": crate, "rust/src/lib.rs": "pub fn soak() {}\n"})
    kelp.commit({"rust/src/lib.rs": "pub fn dry() {}\n"})
    locked = f'{crate.replace("[package]", "[[package]]")}source = "git+{kelp.url}#{commit}"\n'
    declared = f'[dependencies]\nkelp = {{ git = "{kelp.url}" }}\n'
    write(Path(), {"Cargo.toml": declared, "Cargo.lock": locked})
    assert exists("cargo:kelp", "kelp::soak", "kelp::dry") == [True, False]


def test_an_alias_may_name_a_repository(kelp):
    install("1.0", "Homepage, none")
    cli("source", "add", "kelp", f"git+{kelp.url}")
    cli("source", "add", "newest", kelp.at("main"))
    assert "forty" in first("kelp", QUESTION).content
    assert "ninety" in first("newest", QUESTION).content
    assert codes(query("newest@9.0", QUESTION))[0] == "other-version"
    whole = query("newest", content_id=content_id("./docs/limits.md"))
    assert "ninety" in whole.documents[0].content
