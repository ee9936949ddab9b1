"""`git+URL@REF`, against real git and a server on loopback."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest

from docpeek import SiteUnavailable
from docpeek.facade import CallerContext, Policy, on_behalf_of
from docpeek.model import limits as bounds
from helpers import (
    cache_files,
    check,
    cli,
    cli_json,
    codes,
    compare,
    configure,
    exists,
    failure,
    first,
    names,
    query,
    tool,
    trust_loopback,
    write,
)
from packages import install_python, npm_files
from servers import redirect

QUESTION = "how many litres does a pool hold"
PROJECT = '[project]\nname = "kelp"\nversion = "{}"\n'


def limits(litres):
    return {"docs/limits.md": f"# Limits\n\nA pool holds {litres} litres.\n"}


def kelp_code(parameters="pool"):
    return {"src/kelp/__init__.py": f'def soak({parameters}):\n    """Wet a frond."""\n'}


@pytest.fixture
def kelp(forge):
    repository = forge.create("sea/kelp")
    old = {"pyproject.toml": PROJECT.format("1.0")} | kelp_code("pool, hours=1")
    repository.old = repository.commit(limits("forty") | old, "v1.0")
    new = {"pyproject.toml": PROJECT.format("2.0")} | kelp_code()
    repository.new = repository.commit(limits("ninety") | new, "v2.0", "release/2.0")
    return repository


def text_of(location, term=QUESTION, **options):
    return first(location, term, **options).content


def test_each_kind_of_ref_reads_its_own_commit(kelp):
    kelp.git("branch", "stable", "v1.0")
    for ref in ("v1.0", "stable", "refs/tags/v1.0", kelp.old, kelp.old[:8], kelp.old.upper()):
        assert "forty" in text_of(kelp.at(ref)), ref
    for location in (kelp.at("release/2.0"), kelp.at("HEAD"), f"git+{kelp.url}"):
        assert "ninety" in text_of(location), location
    assert "forty" in text_of(f"git+{kelp.url}.git#v1.0")  # as npm spells it
    assert "forty" in text_of(f"git+file://{kelp.folder}@v1.0", offline=True)


def test_an_id_has_the_commit_and_outlives_the_server_and_the_process(kelp, forge):
    found = query(kelp.at("v1.0"), QUESTION)
    assert found.sites[0].location == kelp.at(kelp.old)
    assert found.documents[0].url == kelp.at(f"{kelp.old}/docs/limits.md#limits")
    assert codes(found) == []
    forge.web.forget()
    extracted = cli_json("query-content", "--content-id", found.documents[0].content_id)
    assert "forty" in extracted["documents"][0]["content"]
    assert "forty" in query(found.documents[0].url).documents[0].content
    assert "forty" in text_of(kelp.at("v1.0"), offline=True)
    assert forge.web.paths == []
    assert failure(query, kelp.at("v2.0"), QUESTION, offline=True).code == "offline"


def test_a_moved_tag_is_followed_and_an_old_id_stays_what_it_was(kelp):
    old = query(kelp.at("v1.0"), QUESTION).documents[0]
    kelp.commit(limits("seven"), "v1.0")
    assert "seven" in text_of(kelp.at("v1.0"))
    assert "forty" in query(content_id=old.content_id).documents[0].content


def test_refs_are_as_fresh_as_pages_but_a_new_one_is_found(kelp, forge):
    trust_loopback()
    text_of(kelp.at("v1.0"))
    kelp.commit(limits("seven"), "v1.0")
    forge.web.forget()
    assert "forty" in text_of(kelp.at("v1.0")) and forge.web.paths == []
    assert "seven" in text_of(kelp.at("v1.0"), refresh=True)
    kelp.commit(limits("eight"), "v3.0")
    assert "eight" in text_of(kelp.at("v3.0"))


def test_a_server_that_is_down_leaves_the_refs_as_they_were(kelp, forge):
    text_of(kelp.at("v1.0"))
    forge.web.stop()
    assert codes(query(kelp.at("v1.0"), QUESTION)) == ["stale-cache"]


def test_what_is_not_there_is_named_with_what_is(kelp, forge):
    kelp.commit({}, *(f"v0.{n}" for n in range(20)), "v2.0.1")
    unknown = failure(query, kelp.at("2.0.2"), QUESTION)
    assert unknown.code == "not-found" and "nearest are: v2.0.1, v2.0," in str(unknown)
    assert "docs" in str(failure(query, kelp.at("v1.0#subdirectory=doc"), QUESTION))
    assert failure(query, kelp.at("0" * 40), QUESTION).code == "not-found"
    assert failure(query, f"git+{forge.web.url}/sea/none@v1", QUESTION).code == "not-found"


@pytest.mark.parametrize(
    "ending", ["v1.0#subdirectory=../..", "v1.0/../../..", "v1.0#subdirectory=docs/../../~pypi"]
)
def test_no_folder_leads_out_of_the_commit(kelp, ending):
    text_of(kelp.at("v1.0"))
    assert failure(query, kelp.at(ending), QUESTION).code == "invalid-request"


@pytest.mark.parametrize(
    "location",
    ["git+ext://sh/x@v1", "git+ssh://-oProxyCommand=x/y@v1", "git+https://@v1", "git+hg://a/b"],
)
def test_an_address_that_git_would_take_for_a_command_is_refused(location):
    assert failure(query, location, QUESTION).code == "invalid-request"


def test_the_source_is_read_as_a_packages_is(kelp):
    found = first(kelp.at("v1.0"), "kelp.soak")
    assert (found.signature, found.defined_at) == ("def soak(pool, hours=1)", "kelp/__init__.py:1")
    assert "Wet a frond" in query(content_id=found.content_id, part="source").documents[0].content
    assert query(kelp.at("v1.0"), content_id=found.content_id).documents[0].name == "kelp.soak"
    assert query(kelp.at("v1.0"), content_id="soak").documents[0].name == "kelp.soak"
    assert names(query(kelp.at("v1.0"), "wet a frond"))[0] == "kelp.soak"
    assert exists(kelp.at("v1.0"), "kelp.soak", "kelp.dry") == [True, False]


def test_two_refs_are_compared_and_code_is_checked_against_one(kelp):
    (change,) = compare(kelp.at("v1.0"), kelp.at("v2.0")).changed
    assert [(each.kind, each.parameter) for each in change.changes] == [("removed", "hours")]
    install_python("kelp", {"kelp/__init__.py": "def soak(pool, hours=1): ...\n"})
    write(Path(), {"app.py": "import kelp\nkelp.soak(1, hours=2)\n"})
    (finding,) = check(against=kelp.at("v2.0")).findings
    assert query(content_id=finding.content_id).documents[0].signature == "def soak(pool)"


LANGUAGES = {
    "kelp.soak": npm_files("kelp", {}, types="dist/types/index.d.ts")
    | {"src/index.ts": "/** Wet a frond. */\nexport function soak(): void {}\n"},
    "kelp::soak": {
        "Cargo.toml": '[workspace]\nmembers = ["kelp"]\n[workspace.package]\nversion = "1.0.0"\n',
        "kelp/Cargo.toml": '[package]\nname = "kelp"\nversion.workspace = true\n',
        "kelp/src/lib.rs": "/// Wet a frond.\npub fn soak() {}\n",
        "tools/Cargo.toml": '[package]\nname = "tools"\n',
    },
    "kelp.Soak": {
        "go.mod": "module example.org/kelp\n",
        "kelp.go": "package kelp\n\n// Wet a frond.\nfunc Soak() {}\n",
    },
    "org.sea.Kelp.soak": {
        "build.gradle": "",
        "src/main/java/org/sea/Kelp.java": (
            "package org.sea;\npublic class Kelp {\n/** Wet a frond. */\npublic void soak() {}\n}\n"
        ),
    },
    "fronds.soak": {"fronds/__init__.py": 'def soak():\n    """Wet a frond."""\n'},
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_languages_source_is_found(forge, name):
    repository = forge.create("kelp")
    repository.commit(LANGUAGES[name], "v1")
    assert "Wet a frond" in text_of(repository.at("v1"), name)
    repository.commit({"README.md": "# Kelp\n\nA pool holds forty litres.\n"}, "v2")
    assert "Wet a frond" in text_of(repository.at("v2"), name)
    assert names(query(repository.at("v2"), QUESTION)) == ["Kelp"]


def test_documents_are_read_as_a_folders_are(forge, tmp_path):
    files = {
        "docs/index.rst": "Tides\n=====\n\nSee :ref:`neap`.\n\n.. include:: ../parts/moon.inc\n",
        "docs/neap.rst": ".. _neap:\n\nNeap\n====\n\n.. literalinclude:: ../examples/neap.py\n",
        "docs/more.md": "# More\n\nRead [the rest](/docs/rest) or [ask](../../../issues).\n",
        "docs/rest.md": "# Rest\n\nSlack water.\n",
        "parts/moon.inc": "The moon pulls.\n",
        "examples/neap.py": "height = 3\n",
    }
    repository = forge.create("tides")
    root = repository.at(repository.commit(files))
    local = write(tmp_path / "copy", files).as_uri()
    for page in ("docs/index.rst", "docs/neap.rst"):
        (there,), (here,) = (query(at, content_id=f"./{page}").documents for at in (root, local))
        assert there.content == here.content.replace(local, root)
    linked = query(f"{root}/docs/more.md").documents[0].content
    assert f"({root}/docs/rest.md)" in linked and "file:" not in linked


def test_a_built_site_on_a_branch_is_read_by_its_generator(forge, built):
    repository = forge.create("pages")
    shutil.copytree(built("sphinx-furo"), repository.folder, dirs_exist_ok=True)
    root, local = repository.at(repository.commit({})), built("sphinx-furo").as_uri()
    name = names(query(local, "pool"))[0]
    assert text_of(root, name) == text_of(local, name).replace(local, root)
    assert query(root, name).sites[0].processor == "sphinx"


def test_only_what_is_needed_of_one_commit_is_fetched(forge):
    noise = random.Random(0).randbytes
    repository = forge.create("mono")
    repository.commit({"packages/kelp/docs/limits.md": noise(300_000).hex()})
    repository.commit(
        {f"packages/kelp/{path}": text for path, text in limits("forty").items()}
        | {f"packages/wrack/{path}": text for path, text in limits("two").items()}
        | {"packages/wrack/big.md": noise(300_000).hex()}
        | {"packages/kelp/README.md": "# Kelp\n\n![A frond](frond.png)\n"}
        | {
            "packages/kelp/frond.png": noise(300_000),
            "packages/kelp/fixtures/a.md": noise(300_000),
        },
        "v1",
    )
    found = query(repository.at("v1#subdirectory=packages/kelp"), QUESTION)
    assert [each.content for each in found.documents] == ["A pool holds forty litres."]
    assert "forty" in query(content_id=found.documents[0].content_id).documents[0].content
    assert forge.sent < 20_000


def test_a_monorepo_names_its_packages(forge):
    repository = forge.create("mono")
    for name in ("kelp", "wrack"):
        files = npm_files(name, {"index.d.ts": "export declare function soak(): void;\n"})
        repository.commit({f"packages/{name}/{path}": text for path, text in files.items()})
    repository.commit(limits("forty"), "v1")
    (warning,) = query(repository.at("v1"), QUESTION).warnings
    assert "#subdirectory=FOLDER: packages/kelp, packages/wrack" in warning.message
    assert exists(repository.at("v1#subdirectory=packages/wrack"), "wrack.soak") == [True]


def test_a_link_is_followed_only_inside_the_repository(forge, tmp_path):
    secret = write(tmp_path, {"secret.md": "# Secret\n\nA pool holds hidden litres.\n"})
    repository = forge.create("links")
    write(repository.folder, {"notes/real.md": "# Real\n\nSlack water.\n", "docs/a.md": "# A\n"})
    write(repository.folder, {".private.md": "# Hidden\n\nA pool holds hidden litres.\n"})
    links = {
        "inside.md": "../notes/real.md",
        "absolute.md": secret / "secret.md",
        "above.md": "../../../secret.md",
        "hidden.md": "../.private.md",
        "loop.md": "loop.md",
    }
    for name, target in links.items():
        (repository.folder / "docs" / name).symlink_to(target)
    includes = (
        f"Inc\n===\n\n.. include:: {secret}/secret.md\n\n.. include:: {'../' * 9}etc/passwd\n"
    )
    location = repository.at(repository.commit({"docs/inc.rst": includes}) + "/docs")
    assert "Slack water" in text_of(location, "slack water")
    found = query(location, QUESTION)
    assert found.documents == () and found.sites[0].coverage == "partial"
    assert all(name in found.warnings[0].message for name in list(links)[1:])
    assert "root:" not in query(location, content_id="./inc.rst").documents[0].content
    assert not any(b"hidden litres" in path.read_bytes() for path in cache_files())


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_searched(forge):
    repository = forge.create("large")
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
    files = {"huge.md": b"a" * (25 * 2**20), "kept.md": pointer, "guide.adoc": "= Guide\n"}
    repository.commit(limits("forty") | files)
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},website")
    repository.git("commit", "--message", "A submodule")
    found = query(repository.at("main"), QUESTION)
    said = " ".join(warning.message for warning in found.warnings)
    assert "forty" in found.documents[0].content and found.sites[0].coverage == "partial"
    assert all(each in said for each in ("huge.md (over", "kept.md", "website", "guide.adoc"))
    assert "file:" not in said


def test_a_transfer_over_the_limit_is_stopped(forge, monkeypatch):
    monkeypatch.setattr(bounds, "PACKAGE", bounds.PACKAGE._replace(most=100_000))
    repository = forge.create("large")
    repository.commit({"big.md": random.Random(0).randbytes(300_000).hex()} | limits("forty"), "v1")
    error = failure(query, repository.at("v1"), QUESTION)
    assert error.code == "limit-exceeded" and "#subdirectory=" in str(error)
    assert "forty" in text_of(repository.at("v1#subdirectory=docs"))
    # A file that is too large to be a page anyway does not keep the others from being read.
    monkeypatch.setattr(bounds, "PAGE", bounds.PAGE._replace(most=50_000))
    found = query(repository.at("v1"), QUESTION)
    assert "forty" in found.documents[0].content and "big.md (over" in found.warnings[0].message


def test_a_server_that_knows_no_filter_or_an_older_protocol_will_do(kelp):
    kelp.git("config", "uploadpack.allowFilter", "false")
    assert "ninety" in text_of(kelp.at("v2.0"))
    tool("git", "config", "--global", "protocol.version", "0")
    assert "forty" in text_of(kelp.at("v1.0"))


def test_a_short_name_finds_a_commit_that_no_ref_points_at(kelp):
    commit = kelp.commit(limits("seven"))
    kelp.commit(limits("eight"))
    assert "seven" in text_of(kelp.at(commit[:8]))
    assert failure(query, kelp.at("abcdef12"), QUESTION).code == "not-found"


def test_a_linked_folder_and_a_readme_among_tests_are_not_passed_over(forge):
    repository = forge.create("links")
    write(repository.folder, limits("forty") | {"kelp/tests/README.md": "# Tests\n\nSlack water."})
    (repository.folder / "kelp/docs").symlink_to("../docs")
    commit = repository.commit({})
    assert codes(query(repository.at(commit), QUESTION)) == []
    found = query(repository.at(f"{commit}/kelp"), "slack water")
    assert names(found) == ["Tests"] and "a link to the folder docs" in found.warnings[0].message


@pytest.mark.parametrize("ending", ["", "@v1.0"])
def test_clearing_a_repository_clears_all_of_its_commits(kelp, ending):
    text_of(kelp.at("v1.0"))
    cli("cache", "clear", f"git+{kelp.url}{ending}")
    assert not any(b"forty" in path.read_bytes() for path in cache_files())


def test_a_teams_server_does_not_serve_what_one_persons_git_indexed(kelp, forge):
    forge.login = "me:sesame"
    use_helper()
    cli("index", kelp.at("v1.0"))
    with team(private=True):
        for root in kelp.at(kelp.old), kelp.at(f"{kelp.old}/~pypi"):
            assert failure(query, root, QUESTION).code == "refused"


def running_with(text):
    """The processes whose command has some text. One that was killed takes a moment to go."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            pending = re.search(r"ShdPnd:\s*(\w+)", path.with_name("status").read_text())[1]
            is_killed = int(pending, 16) >> (signal.SIGKILL - 1) & 1
            found += [path] * (not is_killed and text.encode() in path.read_bytes())
    return found


def test_a_stalled_server_ends_at_the_deadline_with_all_of_git(kelp, forge):
    configure("deadline-seconds = 1")
    forge.web.routes["*"] = forge.web.stall
    assert failure(query, kelp.at("v1.0"), QUESTION).code == "timeout"
    assert forge.web.paths and running_with(kelp.url) == []


def test_running_out_of_time_is_not_taken_for_a_lack_of_documents(kelp, monkeypatch):
    def overrun(url, *_):
        raise SiteUnavailable("It took too long.", url, "timeout")

    monkeypatch.setattr("docpeek.packages.repositories.detect", overrun)
    assert failure(query, kelp.at("v1.0"), QUESTION).code == "timeout"


def script(path, body):
    write(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)
    return str(path)


def test_a_refused_login_is_an_error_and_never_a_prompt(kelp, forge, tmp_path, monkeypatch):
    forge.login = "me:sesame"
    asker = script(tmp_path / "ask", f"touch {tmp_path}/asked")
    monkeypatch.setenv("GIT_ASKPASS", asker)
    monkeypatch.setenv("SSH_ASKPASS", asker)
    tool("git", "config", "--global", "core.askPass", asker)
    error = failure(query, kelp.at("v1.0"), QUESTION)
    assert error.code == "refused" and "login" in str(error)
    wrong = failure(query, kelp.at("v1.0").replace("//", "//me:wrongword@"), QUESTION)
    assert wrong.code == "refused" and "wrongword" not in str(wrong)
    assert not (tmp_path / "asked").exists()


def use_helper():
    helper = "!printf 'username=me\\npassword=sesame\\n' #"
    tool("git", "config", "--global", "credential.helper", helper)


def test_the_users_own_login_is_used_and_kept_nowhere(kelp, forge):
    forge.login = "me:sesame"
    found = query(kelp.at("v1.0").replace("//", "//me:sesame@"), QUESTION)
    assert found.sites[0].location == kelp.at(kelp.old)
    assert "sesame" not in json.dumps(found.render_as_json())
    use_helper()
    assert "ninety" in text_of(kelp.at("v2.0"))
    assert not any(b"sesame" in path.read_bytes() for path in cache_files())


def test_the_users_own_ssh_is_used(kelp, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_SSH_COMMAND", script(tmp_path / "ssh", 'shift $(($# - 1)); sh -c "$1"'))
    location = f"git+ssh://git@localhost{kelp.folder}"
    assert query(f"{location}@v1.0", QUESTION).sites[0].location == f"{location}@{kelp.old}"
    assert "forty" in text_of(f"{location}@v1.0")


def test_no_hook_or_filter_runs_and_no_other_repository_is_touched(kelp, tmp_path, monkeypatch):
    mark = f"touch {tmp_path}/ran"
    for hook in ("reference-transaction", "post-checkout", "pre-auto-gc"):
        script(tmp_path / "hooks" / hook, mark)
    kelp.commit({".gitattributes": "* filter=wet\n"}, "v3")
    tool("git", "config", "--global", "core.hooksPath", tmp_path / "hooks")
    tool("git", "config", "--global", "filter.wet.smudge", mark)
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE"):  # as in a hook of the user's
        monkeypatch.setenv(name, str(tmp_path / "mine"))
    assert "ninety" in text_of(kelp.at("v3"))
    assert not (tmp_path / "ran").exists() and not (tmp_path / "mine").exists()


def test_without_git_the_error_says_so(kelp, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install git" in str(failure(query, kelp.at("v1.0"), QUESTION))


def team(**allowed):
    closed = {"paths": False, "installed": False, "private": False, "logins": False, "fetch": False}
    return on_behalf_of(CallerContext(policy=Policy(**closed | allowed)))


def test_a_teams_guards_apply_before_git_starts(kelp, forge, tmp_path, monkeypatch):
    script(tmp_path / "bin/git", f"touch {tmp_path}/started")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    refused = [
        ({}, kelp.at("v1.0"), "private-address"),
        ({}, kelp.at("v1.0").replace("127.0.0.1", "localhost"), "private-address"),
        ({"private": True}, f"git+file://{kelp.folder}@v1.0", "not-allowed"),
        ({"private": True, "hosts": ("example.org",)}, kelp.at("v1.0"), "not-allowed"),
        ({"private": True}, kelp.at("v1.0").replace("//", "//me:x@"), "not-allowed"),
        ({"private": True}, "git+ssh://localhost/sea/kelp@v1.0", "not-allowed"),
        ({}, "git+git://localhost/sea/kelp@v1.0", "not-allowed"),
    ]
    for allowed, location, code in refused:
        with team(**allowed):
            assert failure(query, location, QUESTION).code == code, location
    assert not (tmp_path / "started").exists()


def test_a_teams_server_keeps_back_an_imported_repository(kelp, forge):
    forge.login = "me:sesame"
    use_helper()
    cli("index", kelp.at("v1.0"), "--export", "kelp.docpeek")
    cli("index", "--import", "kelp.docpeek", "--replace")
    assert "forty" in text_of(kelp.at("v1.0"))
    with team(private=True):
        assert failure(query, kelp.at("v1.0"), QUESTION).code == "refused"


def test_a_teams_server_lends_no_login_and_follows_no_redirect(kelp, forge, serve, monkeypatch):
    with team(private=True):
        assert "forty" in text_of(kelp.at("v1.0"))
        assert "Wet a frond" in text_of(kelp.at("v1.0"), "kelp.soak")
    with team():  # what is cached is still private
        assert failure(query, kelp.at(kelp.old), QUESTION).code == "not-allowed"
    forge.login, front = "me:sesame", serve(Path())
    front.routes["*"] = lambda handler: redirect(forge.web.url + handler.path)(handler)
    use_helper()
    with team(private=True):
        assert failure(query, kelp.at("v2.0"), QUESTION).code == "refused"
        forge.web.forget()
        assert failure(query, f"git+{front.url}/sea/kelp@v2.0", QUESTION).code == "bad-redirect"
        assert forge.web.paths == []
        monkeypatch.setenv("FORGE_LOGIN", "Basic bWU6c2VzYW1l")
        configure(f'[hosts."{forge.web.url}"]\nheaders-env.Authorization = "FORGE_LOGIN"\n')
        assert "ninety" in text_of(kelp.at("v2.0"))


def test_an_index_of_a_commit_outlives_the_cache_and_travels(kelp, forge, tmp_path):
    cli("index", kelp.at("v1.0"))
    cli("index", kelp.at("v1.0"), "--export", tmp_path / "kelp.docpeek")
    assert kelp.at(kelp.old) in cli("cache", "list").stdout
    cli("cache", "clear")
    forge.web.stop()
    assert "forty" in text_of(kelp.at("v1.0"), offline=True)
    assert exists(kelp.at("v1.0"), "kelp.soak", offline=True) == [True]
    assert cli("index", "--remove", kelp.at("v1.0")).stdout.count("Removed") == 2
    cli("index", "--import", tmp_path / "kelp.docpeek")
    assert "forty" in text_of(kelp.at(kelp.old), offline=True)
