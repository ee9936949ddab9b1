"""A package is known by where it comes from: no namesake answers, and no name is given away."""

import base64
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import docpeek
from docpeek.fetching.policy import Policy
from docpeek.operations.runtime import CallerContext, on_behalf_of
from docpeek_processors.ecosystems.npm.client import npm_command
from docpeek_processors.ecosystems.python.indexes import public_index
from helpers import cli, codes, configure, failure, label, query, write
from packages import PackageIndex, declare, install_npm, install_python
from servers import redirect, reply

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
PREFIXES = ["pypi", pytest.param("npm", marks=needs_npm)]
PUBLIC = public_index().simple_url


def publish(index, text, version="1.0.0", name="kit"):
    index.add_wheel(name, {f"{name}.py": f'def surge():\n    """{text}"""'}, version)
    index.add_npm(name, {"index.d.ts": f"/** {text} */\nexport function surge(): void"}, version)
    return index


@pytest.fixture
def default(index):
    return publish(index, "A stranger's.")


@pytest.fixture
def private(serve, tmp_path):
    return publish(PackageIndex(serve(write(tmp_path / "private", {"empty": ""}))), "Ours.")


def said(location, **options):
    return query(location, "surge", **options).documents[0].content


def pyproject(requirement="kit", more=""):
    return {"pyproject.toml": f'[project]\nname = "app"\ndependencies = ["{requirement}"]\n{more}'}


def toml_lock(name, source):
    table = "packages" if name.startswith("pylock") else "package"
    return {name: f'[[{table}]]\nname = "kit"\nversion = "1.0.0"\n{source}\n'}


def manifest(written="^1", **fields):
    return {"package.json": json.dumps({"dependencies": {"kit": written}, **fields})}


def npm_lock(resolved, key="node_modules/kit"):
    packages = {key: {"version": "1.0.0", "resolved": resolved}}
    return {"package-lock.json": json.dumps({"packages": packages})}


def lay_out(files, url):
    write(Path.cwd(), {name: text.replace("URL", url) for name, text in files.items()})


PIP_SETTINGS = "[install]\nindex-url = URL/simple"
DIRECT = {
    "pypi": [
        pyproject("kit @ git+URL/kit.git@main"),
        pyproject("other", '[dependency-groups]\ndev = ["Kit[x] @ URL/kit-1.0.0.zip"]'),
        pyproject(more='[tool.uv.sources]\nkit = [{ path = "../kit", marker = "os_name>\'\'" }]'),
        pyproject(more="[tool.uv.sources]\nkit.workspace = true"),
        pyproject(more='[tool.uv]\noverride-dependencies = ["kit @ URL/kit-1.0.0.zip"]'),
        pyproject("other", '[tool.uv.workspace]\nmembers = ["libs/*"]')
        | {"libs/a/pyproject.toml": '[project]\nname = "kit"'},
        pyproject("kit @ git+URL/kit") | toml_lock("uv.lock", f'source.registry = "{PUBLIC}"'),
        {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nkit.git = "URL/kit"'},
        {"Pipfile": '[dev-packages]\nkit = { path = "./kit", editable = true }'},
        {"pixi.toml": '[pypi-dependencies]\nkit = { git = "URL/kit" }'},
        {"setup.cfg": "[options]\ninstall_requires =\n    other\n    kit @ git+URL/x\n"},
        {"setup.py": 'setup(extras_require={"x": ["kit[a] @ git+URL/x"]})'},
        {"environment.yml": "dependencies:\n- pip\n- pip:\n  - git+URL/kit.git"},
        {"pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["kit @ git+URL/x"]'},
        {"pyproject.toml": '[project]\nname = "team-kit"', "src/kit/__init__.py": ""},
        {"requirements.txt": "-e ./a\n", "a/setup.cfg": "[metadata]\nname = kit\n"},
        {"requirements.txt": "-e git+URL/tools.git@v1#egg=kit\n"},
        {"requirements.txt": "git+ssh://git@team.invalid/tools/kit.git@v1\n"},
        {"requirements.txt": "\ufeff-r base.in\r\n", "base.in": "./kit-1.0.0-py3-none-any.whl\r\n"},
        {"requirements.txt": "-e ./a[fast]\n", "a/pyproject.toml": '[project]\nname = "kit"'},
        {"requirements.txt": "-f wheels\nkit\n", "wheels/kit-1.0.0-py3-none-any.whl": ""},
        toml_lock("uv.lock", 'source = { url = "URL/kit-1.0.0-py3-none-any.whl" }'),
        toml_lock("poetry.lock", 'source = { type = "file", url = "kit.whl" }'),
        toml_lock("pdm.lock", 'git = "URL/kit"'),
        toml_lock("pylock.toml", 'archive = { url = "URL/kit.zip" }'),
        {"Pipfile.lock": '{"default": {"kit": {"file": "URL/kit.zip"}}}'},
    ],
    "npm": [
        *map(manifest, ["file:../kit", "someone/kit", "git+URL/kit", "URL/k.tgz", "workspace:*"]),
        manifest(overrides={"kit": "github:team/kit"}),
        {"package.json": '{"overrides": {"other": {"kit": "github:team/kit"}}}'},
        {"package.json": '{"name": "kit", "private": true}'},
        manifest(resolutions={"**/kit": "portal:../kit"}),
        manifest("catalog:") | {"pnpm-workspace.yaml": "catalog:\n  kit: github:team/kit"},
        {
            "package.json": '{"workspaces": ["a"]}',
            "a/package.json": manifest("a/b")["package.json"],
        },
        npm_lock("git+ssh://git@team.invalid/kit.git#abc", "node_modules/a/node_modules/kit"),
        {"pnpm-lock.yaml": "packages:\n  kit@git+URL/kit#abc: {}"},
        {"yarn.lock": '"kit@team/kit#v1":\n  version: 1.0.0\n'},
        {"bun.lock": '{"packages": {"kit": ["kit@github:team/kit#abc", {}]}}'},
    ],
}
FROM_AN_INDEX = {
    "pypi": [
        toml_lock("uv.lock", 'source = { registry = "URL/simple" }'),
        toml_lock("poetry.lock", 'source = { type = "legacy", url = "URL/simple/" }'),
        toml_lock("pylock.toml", 'index = "URL/simple/"'),
        toml_lock("pylock.toml", 'wheels = [{ url = "URL/files/kit-1.0.0-py3-none-any.whl" }]'),
        toml_lock("pdm.lock", "")
        | pyproject(more='[[tool.pdm.source]]\nname = "team"\nurl = "URL/simple"'),
        {
            "Pipfile.lock": '{"_meta": {"sources": [{"name": "team", "url": "URL/simple"}]},'
            '"default": {"kit": {"version": "==1.0.0", "index": "team"}}}'
        },
        pyproject(more='[[tool.uv.index]]\nurl = "URL/simple"'),
        pyproject() | {"uv.toml": 'index-url = "URL/simple"'},
        pyproject(
            more='[tool.uv.sources]\nkit.index = "team"\n'
            '[[tool.uv.index]]\nname = "team"\nurl = "URL/simple"\nexplicit = true'
        ),
        pyproject(more='[[tool.poetry.source]]\nname = "team"\nurl = "URL/simple"'),
        {"Pipfile": '[[source]]\nname = "team"\nurl = "URL/simple"\n[packages]\nkit = "*"'},
        {"requirements.txt": "--extra-index-url=URL/simple\nkit==1.0.0\n"},
        {"requirements.txt": "kit", ".venv/pyvenv.cfg": "", ".venv/pip.conf": PIP_SETTINGS},
        {"requirements.txt": "-i URL/simple --trusted-host x\nkit\n"},
    ],
    "npm": [
        npm_lock("URL/kit/-/kit-1.0.0.tgz"),
        {"yarn.lock": 'kit@^1:\n  version "1.0.0"\n  resolved "URL/kit/-/kit-1.0.0.tgz#a"\n'},
        {"pnpm-lock.yaml": "packages:\n  kit@1.0.0:\n    resolution: {tarball: 'URL/k.tgz'}"},
        {"bun.lock": '{"packages": {"kit": ["kit@1.0.0", "URL/kit/-/kit-1.0.0.tgz", {}]}}'},
        manifest() | {".npmrc": "; ours\r\nregistry = URL/\r\n"},
        manifest() | {".yarnrc.yml": 'npmRegistryServer: "URL"'},
        manifest() | {"bunfig.toml": '[install]\nregistry = { url = "URL" }'},
    ],
}


def each_of(projects):
    return [(prefix, files) for prefix, some in projects.items() for files in some]


@pytest.mark.parametrize(("prefix", "files"), each_of(DIRECT) + each_of(FROM_AN_INDEX))
def test_no_index_is_asked_for_a_package_from_elsewhere(default, private, prefix, files):
    lay_out(files, private.web.url)
    for location in (f"{prefix}:kit", f"{prefix}:kit@1.0.0", f"{prefix}:kit@2", "kit"):
        error = failure(query, location, "surge")
        assert error.code == "unresolved-name" and "stranger's" in str(error)
    assert default.web.requests == []
    assert all("git-upload-pack" in path for path in private.web.paths)  # its own repository


@pytest.mark.parametrize("files", FROM_AN_INDEX["pypi"][::3])
def test_the_projects_index_alone_is_asked_once_the_user_names_it(
    default, private, monkeypatch, files
):
    lay_out(files, private.web.url)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{private.web.url}/simple/")
    assert (said("pypi:kit"), default.web.requests) == ("Ours.", [])


@needs_npm
def test_a_scope_has_its_own_registry_and_no_public_twin(default, private, tmp_path):
    private.add_npm("@team/kit", {"index.js": "", "README.md": "# Surge\n\nOurs."})
    write(Path.cwd(), {".npmrc": (line := f"@team:registry={private.web.url}/\n")})
    assert "set @team:registry" in str(failure(query, "npm:@team/kit", "surge"))
    write(tmp_path, {"npmrc": f"registry={default.web.url}/\n{line}"})
    assert (said("npm:@team/kit"), default.web.requests) == ("Ours.", [])


def test_a_package_locked_from_the_public_index_comes_from_its_mirror(
    default, private, monkeypatch
):
    write(Path.cwd(), toml_lock("uv.lock", f'source.registry = "{PUBLIC}"'))
    monkeypatch.setenv("UV_INDEX", f"{private.web.url}/simple")
    assert (said("pypi:kit"), private.web.requests) == ("A stranger's.", [])


@needs_npm
@pytest.mark.parametrize("keeper", ["npmjs", "yarnpkg"])
def test_a_tarball_locked_from_the_public_registry_comes_from_its_mirror(default, keeper):
    write(Path.cwd(), npm_lock(f"https://registry.{keeper}.invalid/kit/-/kit-1.0.0.tgz"))
    assert said("npm:kit") == "A stranger's."


def test_the_public_index_is_the_one_that_pip_defaults_to():
    command = [sys.executable, "-m", "pip", "download", "--help"]
    assert PUBLIC in "".join(subprocess.check_output(command, text=True).split())


def test_only_a_version_that_is_asked_for_means_the_projects_own_release(default):
    write(Path.cwd(), {"pyproject.toml": '[project]\nname = "kit"'})
    assert "stranger's" in str(failure(query, "pypi:kit", "surge"))
    assert said("pypi:kit@1.0.0") == "A stranger's."


def test_the_projects_own_release_is_on_its_own_index(default, private):
    files = {"pyproject.toml": '[project]\nname = "kit"\n[tool.uv]\nindex-url = "URL/simple"'}
    lay_out(files | {"package.json": '{"name": "kit"}', ".npmrc": "registry=URL"}, private.web.url)
    for location in ("pypi:kit@1.0.0", "npm:kit@1.0.0"):
        assert private.web.url in str(failure(query, location, "surge"))


def test_a_nearer_manifest_goes_before_an_outer_lock(default, private, monkeypatch, tmp_path):
    publish(private, "Newer.", "2.0.0")
    files = toml_lock("uv.lock", f'source.registry = "{PUBLIC}"')
    write(Path.cwd(), files | {"inner/requirements.txt": "-i ${TEAM}/simple\nkit==2.0.0"})
    monkeypatch.setenv("TEAM", private.web.url)
    monkeypatch.setenv("UV_INDEX", f"{private.web.url}/simple")
    monkeypatch.chdir("inner")
    assert (said("pypi:kit"), default.web.requests) == ("Newer.", [])


def test_an_extra_index_that_lacks_the_pinned_version_is_not_its_source(
    default, private, monkeypatch
):
    publish(publish(default, "Pinned.", "2.0.0"), "Other.", "3.0.0")
    lay_out({"requirements.txt": "--extra-index-url URL/simple\nkit==2.0.0"}, private.web.url)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{private.web.url}/simple")
    assert said("pypi:kit") == "Pinned."
    assert failure(query, "pypi:kit@3.0.0", "surge").code == "unresolved-name"


def test_poetrys_supplemental_source_is_for_what_the_default_lacks(default, private, monkeypatch):
    source = '[[tool.poetry.source]]\nname = "x"\nurl = "URL/simple"\npriority = "supplemental"'
    lay_out(pyproject(more=source), private.web.url)
    monkeypatch.setenv("UV_INDEX", f"{private.web.url}/simple")
    assert (said("pypi:kit"), private.web.requests) == ("A stranger's.", [])


def test_a_member_may_name_the_workspaces_index(default, private, monkeypatch):
    root = '[tool.uv]\nworkspace.members = ["a"]\n'
    root += 'index = [{ name = "team", url = "URL/simple", explicit = true }]'
    member = pyproject(more='[tool.uv.sources]\nkit.index = "team"')["pyproject.toml"]
    lay_out({"pyproject.toml": root, "a/pyproject.toml": member}, private.web.url)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{private.web.url}/simple")
    assert (said("pypi:kit"), default.web.requests) == ("Ours.", [])


def test_the_registry_of_sites_is_only_for_public_packages():
    write(Path.cwd(), pyproject("flask @ git+https://team.invalid/flask"))
    assert "palletsprojects" not in str(failure(query, "flask", "x", offline=True))


def test_a_package_installed_from_a_repository_has_no_other_versions(default):
    folder = install_python("kit", {"kit.py": 'def surge():\n    """Ours."""'})
    write(folder, {"kit-1.0.dist-info/direct_url.json": '{"url": "https://me:pw@x.invalid/kit"}'})
    error = failure(query, "pypi:kit@2", "surge")
    assert "https://x.invalid/kit" in str(error) and default.web.requests == []
    write(folder, {"kit-1.0.dist-info/INSTALLER": "conda"})  # which names where it was built
    assert said("pypi:kit@1.0.0") == "A stranger's."


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_what_one_index_gave_does_not_answer_for_another(
    default, private, monkeypatch, prefix, is_indexed
):
    location = f"{prefix}:kit@1.0.0"
    if is_indexed:
        cli("index", location)
    assert said(location) == "A stranger's."
    with monkeypatch.context() as changed:
        changed.setenv("PIP_INDEX_URL", f"{private.web.url}/simple")
        changed.setenv("npm_config_registry", private.web.url)
        assert said(location) == "Ours."
    assert said(location, offline=True) == "A stranger's."


def test_the_index_of_one_projects_copy_does_not_answer_for_anothers(tmp_path, monkeypatch):
    install_python("kit", {"kit.py": 'def surge():\n    """A fork."""'})
    install_npm("kit", {"index.d.ts": "/** A fork. */\nexport function surge(): void"})
    locations = ["installed:kit", "npm:kit"]
    for location in locations:
        cli("index", location)
    monkeypatch.chdir(write(tmp_path / "other", {".git/HEAD": ""}))
    assert failure(query, "npm:kit@1.0.0", "surge", offline=True).code == "offline"
    install_python("kit", {"kit.py": 'def surge():\n    """Ours."""'})
    install_npm("kit", {"index.d.ts": "/** Ours. */\nexport function surge(): void"})
    assert list(map(said, locations)) == ["Ours.", "Ours."]


def test_uvs_indexes_are_tried_in_turn_and_the_first_that_has_it_decides(
    default, private, monkeypatch
):
    publish(publish(default, "Newer.", "2.0.0"), "Public.", name="other")
    settings = f'[[index]]\nurl = "{private.web.url}/simple"'
    write(Path(os.environ["XDG_CONFIG_HOME"]), {"uv/uv.toml": settings})
    monkeypatch.setenv("UV_INDEX", f"empty={private.web.url}/empty/")
    assert said("pypi:kit") == "Ours."
    assert "have one are 1.0.0" in str(failure(query, "pypi:kit@2.0.0", "surge"))
    assert default.web.requests == []
    assert said("pypi:other") == "Public."


def require_login(index, login="reader:s3cret"):
    def guarded(route):
        def answer(handler):
            given = handler.headers["Authorization"]
            right = (f"Basic {base64.b64encode(login.encode()).decode()}", "Bearer s3cret")
            (route if given in right else reply(401))(handler)

        return answer

    index.web.routes = {path: guarded(route) for path, route in index.web.routes.items()}


def test_the_login_of_a_named_uv_index(private, index, monkeypatch):
    require_login(private)
    monkeypatch.setenv("UV_INDEX", f"my-team={private.web.url}/simple")
    monkeypatch.setenv("UV_INDEX_MY_TEAM_USERNAME", "reader")
    monkeypatch.setenv("UV_INDEX_MY_TEAM_PASSWORD", "s3cret")
    assert said("pypi:kit") == "Ours."


def test_a_login_from_the_keyring(default, tmp_path, monkeypatch):
    require_login(default)
    answer = """'{"username": "reader", "password": "s3cret"}'"""
    script = f'#!/bin/sh\ncase "$*" in *json*) echo {answer};; *) echo s3cret;; esac\n'
    (write(tmp_path / "bin", {"keyring": script}) / "keyring").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PIP_INDEX_URL", default.web.url.replace("//", "//reader@") + "/simple")
    assert said("pypi:kit") == "A stranger's."


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_teams_server_lends_only_the_logins_in_its_settings(
    default, tmp_path, monkeypatch, prefix
):
    require_login(default)
    url, location = default.web.url, f"{prefix}:kit"
    npmrc = f"registry={url}/\n{url.removeprefix('http:')}/:_authToken=s3cret\n"
    write(tmp_path, {"netrc": "machine 127.0.0.1 login reader password s3cret", "npmrc": npmrc})
    assert said(location) == "A stranger's."
    with on_behalf_of(CallerContext(policy=Policy(logins=False))):
        assert failure(query, location, "surge").code == "refused"
        monkeypatch.setenv("TOKEN", "s3cret")
        own = url.replace("//", "//reader:s3cret@")
        configure(f'package-index = "{own}"\n[hosts."{url}"]\ntoken-env = "TOKEN"')
        assert said(location) == "A stranger's."


@pytest.mark.parametrize("location", ["pypi:kit", "kit", pytest.param("npm:kit", marks=needs_npm)])
@pytest.mark.parametrize(("status", "code"), [(401, "refused"), (500, "server-error")])
def test_an_indexs_failure_is_reported_as_that(index, location, status, code):
    index.web.routes["*"] = reply(status)
    error = failure(query, location, "surge")
    assert error.code == code and str(status) in str(error)


@pytest.mark.parametrize("variable", ["UV_INDEX", "PIP_EXTRA_INDEX_URL"])
def test_another_index_does_not_stand_in_for_one_that_fails(
    default, private, monkeypatch, variable
):
    monkeypatch.setenv(variable, f"{private.web.url}/simple")
    private.web.routes = {"*": reply(403), "/simple/": reply(200, '<a href="kit/">kit</a>')}
    assert failure(query, "pypi:kit", "surge").code == "refused"
    private.web.routes["/simple/kit/"] = redirect("/login?next=/simple/kit/")
    private.web.routes["/login?next=/simple/kit/"] = reply(200, "<form>Sign in</form>")
    assert "sign-in page" in str(failure(query, "pypi:kit", "surge"))
    del private.web.routes["/simple/kit/"]
    # An object store answers so for all that it lacks.
    private.web.routes["/simple/"] = reply(200, '<a href="other/">other</a>')
    assert said("pypi:kit") == "A stranger's."


def test_pips_verbosity_does_not_hide_the_site(index, tiny, monkeypatch):
    index.add_wheel("kit", {"kit.py": ""}, metadata=f"Project-URL: Documentation, {tiny.url}\n")
    monkeypatch.setenv("PIP_VERBOSE", "2")
    assert query("kit", "tiny.ebb").location == tiny.url


@pytest.mark.parametrize(
    ("prefix", "files"),
    [
        ("pypi", pyproject("kit>=1,<2")),
        ("pypi", pyproject("other", '[project.optional-dependencies]\nx = ["kit==1.4.*"]')),
        ("pypi", {"pyproject.toml": '[tool.poetry.dependencies]\nkit = "^1.2"'}),
        ("pypi", {"requirements.txt": "-c limits.txt\nkit>=1\n", "limits.txt": "kit<2"}),
        ("pypi", {"requirements.txt": "kit\n", ".python-version": "3.9\n"}),
        ("pypi", pyproject(more='requires-python = ">=3.8,<3.10"')),
        ("pypi", {"setup.cfg": "[options]\ninstall_requires =\n  kit<2  # for now\n"}),
        ("pypi", {"setup.cfg": "[options]\ninstall_requires =\n  other\n\n  kit<2\n"}),
        ("pypi", {"setup.cfg": "[options]\ninstall_requires = file: a.txt", "a.txt": "kit<2"}),
        ("pypi", {"setup.cfg": "[options.extras_require]\nx = other; kit<2"}),
        ("pypi", {"setup.py": "setup(install_requires=['a[b]', 'kit[c] >=1, <2'])  # 'kit==2'"}),
        ("pypi", {"environment.yml": "dependencies:\n- python=3.9\n- forge::kit=1.4"}),
        ("pypi", {"environment.yml": "dependencies:\n- kit >=1,<2"}),
        ("pypi", {"requirements.txt": "kit=1.4.2=0\n"}),
        ("pypi", {"requirements.txt": "-r\t.\\a.txt", "a.txt": "kit<2 \\ \n --hash=sha256:00"}),
        ("npm", manifest("^1", devDependencies=None, peerDependencies={"//": ["why"]})),
        ("npm", manifest("*") | {"yarn.lock": 'kit@*: \n  version "1.4.2" \n'}),
        ("pypi", {"requirements.txt": "kit<2\n", ".python-version": "miniconda3-4.7.12\n"}),
        ("npm", manifest("patch:kit@npm%3A1.4.2#./kit.patch")),
        ("npm", manifest("catalog:") | {"pnpm-workspace.yaml": "catalog:\n  kit: ^1.2.0"}),
        ("npm", manifest("catalog:old", workspaces={"catalogs": {"old": {"kit": "1.x"}}})),
    ],
)
def test_the_newest_release_that_the_project_allows_is_read(default, prefix, files):
    if prefix == "npm" and not shutil.which("npm"):
        pytest.skip("npm is not installed")
    publish(default, "Allowed.", "1.4.2")
    default.add_wheel("kit", {"kit.py": ""}, "2.0.0", "Requires-Python: >=3.10\n")
    default.add_npm("kit", {"index.d.ts": "export {}"}, "2.0.0")
    write(Path.cwd(), files)
    assert query(f"{prefix}:kit", "surge").location == f"{prefix}:kit@1.4.2"


@pytest.mark.parametrize(
    ("location", "file", "text", "cause"),
    [
        ("npm:kit", "package.json", '{\n// why\n"name": "app"}', "JSON: Expecting"),
        ("pypi:kit", "environment.yml", "name: a\ndependencies:\n\t- secret", "YAML: see line 3"),
        ("pypi:kit", "setup.cfg", "[options]\nsecret", "INI: see line 2"),
    ],
)
def test_a_file_that_does_not_parse_is_named_with_the_cause(location, file, text, cause):
    write(Path.cwd(), {file: text})
    message = str(failure(query, location, "surge"))
    assert f"{file} cannot be used: it is not valid {cause}" in message and "secret" not in message


def test_a_version_that_conda_pins_has_no_claim_to_another_ecosystems_name():
    write(Path.cwd(), manifest("1.0.0") | {"environment.yml": "dependencies:\n- kit=2.0.1=0"})
    install_npm("kit", {"index.d.ts": "export function surge(): void"})
    result = query("kit", "surge", offline=True)
    assert result.location == "npm:kit@1.0.0" and "ambiguous-name" not in codes(result)


def test_a_site_outside_the_declared_range_says_so(tiny):
    configure(f'[sources]\nkit = "{tiny.url}"')
    write(Path.cwd(), pyproject("kit>=1.0.3"))
    assert codes(query("kit", "tiny.ebb")) == []
    write(Path.cwd(), pyproject("kit<1"))
    result = query("kit", "tiny.ebb")
    assert (label(result)[1:], codes(result)) == (("<1", "1.0", "nearest"), ["other-version"])


def test_a_missing_catalog_entry_is_named():
    declare(dependencies={"kit": "catalog:old"})
    error = failure(query, "npm:kit", "surge")
    assert isinstance(error, docpeek.SettingsError) and "the old catalog" in str(error)


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"workspaces": ["{apps,libs}/**", "!**/tests/**"]}'},
        {"pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n  - '!libs/a/tests/*'"},
    ],
)
def test_a_workspaces_member_is_read_from_its_folder(default, files):
    write(Path.cwd(), files)
    for home, text in {"a/tests": "No.", "a/node_modules": "No.", "shore/deep": "Ours."}.items():
        types = {"index.d.ts": f"/** {text} */\nexport function surge(): void"}
        install_npm("kit", types, home=f"libs/{home}")
    Path("libs/again").symlink_to(".", target_is_directory=True)
    assert (said("npm:kit"), default.web.requests) == ("Ours.", [])


def test_callers_that_want_one_package_share_one_download(default):
    configure("deadline-seconds = 100")
    with ThreadPoolExecutor(6) as pool:
        others = [pool.submit(cli, "search", "pypi:kit", "surge") for _ in range(3)]
        assert set(pool.map(said, ["pypi:kit"] * 3)) == {"A stranger's."}
        assert all("stranger" in other.result().stdout for other in others)
    assert default.web.paths == ["/simple/kit/", "/files/kit-1.0.0-py3-none-any.whl"]


def test_callers_that_wait_share_a_failure_and_later_ones_try_again(index):
    with ThreadPoolExecutor(4) as pool:
        errors = list(pool.map(lambda _: failure(said, "pypi:kit"), range(4)))
    assert {error.code for error in errors} == {"unresolved-name"}
    assert index.web.paths == ["/simple/kit/"]
    publish(index, "There now.").web.routes["/files/kit-1.0.0-py3-none-any.whl"] = reply(503)
    assert failure(said, "pypi:kit").code == "server-error"


def test_on_windows_npm_runs_without_a_shell_and_never_from_the_project(tmp_path, monkeypatch):
    script = "node_modules/npm/bin/npm-cli.js"
    for folder in (Path.cwd(), tmp_path / "nodejs"):
        for file in write(folder, {"npm.cmd": "", "node.exe": "", script: ""}).glob("n*.*"):
            file.chmod(0o755)
    monkeypatch.setenv("PATHEXT", ".EXE;.CMD")
    monkeypatch.setenv("PATH", os.pathsep.join([".", os.getcwd(), str(folder)]))
    assert npm_command(is_windows=True) == [str(folder / "node.exe"), str(folder / script)]
    (folder / script).unlink()
    assert npm_command(is_windows=True) is None


def test_a_server_that_may_not_fetch_neither_asks_nor_reads_what_was_fetched(default):
    assert said("pypi:kit@1.0.0") == "A stranger's."
    default.web.forget()
    with on_behalf_of(CallerContext(policy=Policy(fetch=False))):
        for location in ("pypi:kit@1.0.0", "pypi:kit@2.0.0"):
            assert failure(query, location, "surge").code == "not-allowed"
    assert default.web.requests == []


def test_a_server_that_hides_its_project_does_not_use_its_files(default):
    write(Path.cwd(), {"requirements.txt": "kit @ ./private/kit"})
    assert "./private/kit" in str(failure(query, "pypi:kit", "surge"))
    with on_behalf_of(CallerContext(policy=Policy(installed=False))):
        assert said("pypi:kit") == "A stranger's."


@pytest.mark.skipif(os.name == "nt", reason="the client is a script")
def test_a_clients_error_is_shown_without_its_logins(index, tmp_path, monkeypatch):
    printed = "npm error at http://reader:s3cret@127.0.0.1/kit?token=s3cret"
    folder = write(tmp_path / "bin", {"npm": f"#!/bin/sh\necho '{printed}' >&2\nexit 1"})
    (folder / "npm").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    message = str(failure(query, "npm:kit", "surge"))
    assert "npm error at http://127.0.0.1/kit." in message and "s3cret" not in message


def test_a_dependency_on_a_folder_is_to_be_installed_and_needs_no_registry(default):
    declare(dependencies={"kit": "file:../kit"})
    assert "comes from file:../kit and from no index" in str(failure(query, "npm:kit", "surge"))


def as_team(**allowed):
    closed = {"paths": False, "installed": False, "logins": False, "fetch": False}
    return on_behalf_of(CallerContext(policy=Policy(**closed | allowed)))


@pytest.mark.parametrize("is_imported", [False, True])
@pytest.mark.parametrize("fetch", [False, True])
@pytest.mark.parametrize("location", ["kit", "kit@1.0.0", "pypi:kit", "pypi:kit@1.0.0"])
def test_a_teams_server_keeps_back_an_index_that_the_operators_login_made(
    default, tmp_path, location, fetch, is_imported
):
    require_login(default)
    write(tmp_path, {"netrc": "machine 127.0.0.1 login reader password s3cret"})
    cli("index", "pypi:kit", "--export", "kit.docpeek")
    if is_imported:
        cli("index", "--import", "kit.docpeek", "--replace")
    assert said("pypi:kit", offline=True) == "A stranger's."
    with as_team(fetch=fetch):
        assert failure(query, location, "surge").code in (
            "not-allowed",
            "refused",
            "unresolved-name",
        )


def test_a_teams_server_serves_the_projects_package_only_if_it_may_read_that(default):
    install_python("kit", {"kit.py": 'def surge():\n    """Ours."""'}, "1.0.0")
    cli("index", "pypi:kit", "--export", "kit.docpeek")
    with as_team(fetch=True):
        assert said("pypi:kit@1.0.0") == "A stranger's."
    shutil.rmtree(".venv")
    cli("index", "--import", "kit.docpeek", "--replace")
    with as_team(fetch=True):
        assert said("pypi:kit@1.0.0") == "A stranger's."
    with as_team(installed=True):
        assert said("pypi:kit@1.0.0") == "Ours."


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"requirements.txt": "kit\n-r base.txt\n"}, "base.txt"),
        ({"requirements.txt": "kit\n-c https://me:s3cret@team.invalid/c.txt\n"}, "team.invalid"),
        ({"requirements.txt": "kit\nother==1.0 junk\n"}, "other==1.0 junk"),
        (pyproject('kit", "other=>1.0'), "other=>1.0"),
        (pyproject(more='[dependency-groups]\ndev = ["other^1.0"]'), "other^1.0"),
        ({"setup.cfg": "[options]\ninstall_requires = file: base.txt\n"}, "base.txt"),
    ],
)
def test_a_requirement_that_cannot_be_read_is_named(default, files, cause):
    write(Path.cwd(), files)
    (warning,) = query("pypi:kit", "surge").warnings
    assert cause in warning.message and next(iter(files)) in warning.message
    assert "s3cret" not in warning.message


def conflict(ours, theirs):
    return f"\n<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n"


@pytest.mark.parametrize(
    ("location", "name", "line"),
    [
        ("npm:kit", "yarn.lock", 'kit@^1:\n  version "1.N.0"'),
        ("npm:kit", "pnpm-lock.yaml", "packages:\n  kit@1.N.0: {}"),
        ("npm:kit", "package-lock.json", '{"dependencies": {"kit": {"version": "1.N.0"}}}'),
        ("pypi:kit", "requirements.txt", "kit==1.N.0"),
        ("pypi:kit", "uv.lock", '[[package]]\nname = "kit"\nversion = "1.N.0"'),
        ("go:example.org/kit", "go.mod", "require example.org/kit v1.N.0"),
        ("maven:org.sea:kit", "gradle.lockfile", "org.sea:kit:1.N.0=compileClasspath"),
        ("maven:org.sea:kit", "build.gradle", 'implementation "org.sea:kit:1.N.0"'),
    ],
)
def test_an_unfinished_merge_decides_no_version(location, name, line):
    text = conflict(line.replace("N", "1"), line.replace("N", "2"))
    write(Path.cwd(), manifest() | {"build.gradle": "", name: text})
    message = str(failure(query, location, "surge", offline=True))
    assert f"{name} cannot be used: it has a merge conflict at line 2" in message


@pytest.mark.parametrize(
    ("location", "name", "text"),
    [
        ("cargo:kit", "Cargo.toml", '[dev_dependencies]\nkit = "=1.2.0"'),
        ("cargo:kit", "Cargo.toml", '[target.x.build_dependencies]\nkit = "=1.2.0"'),
        ("maven:org.sea:kit", "build.gradle.kts", 'implementation("org.sea", "kit", "1.2.0")'),
        ("maven:org.sea:kit", "build.gradle.kts", 'val v = "1.2.0"\napi("org.sea", "kit", v)'),
        ("maven:org.sea:kit", "build.gradle", 'api "org.sea:net", "org.sea:kit:1.2.0"'),
    ],
)
def test_a_rarer_spelling_of_a_dependency_gives_its_version(location, name, text):
    write(Path.cwd(), {name: text})
    assert "1.2.0" in str(failure(query, location, "surge", offline=True))
