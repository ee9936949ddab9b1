import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import hypothesis
import pytest

import generators
from helpers import REPOSITORY, TINY, configure, write
from packages import PackageIndex
from repositories import Forge
from servers import Web

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
# For fuzzing: pytest tests/test_properties.py --hypothesis-profile=fuzz
hypothesis.settings.register_profile(
    "fuzz", hypothesis.settings.get_profile("quick"), derandomize=False, max_examples=10_000
)
hypothesis.settings.load_profile("quick")


CLIENT_VARIABLES = tuple("PIP_ NPM_CONFIG_ UV_ POETRY_ WORKON_ HF_ GIT_ GO CARGO_ MAVEN_".split())
# git is sent to a folder that does not exist, in place of any host but this machine.
GIT_SETTINGS = {
    "gitconfig": """
        [url "/nowhere/"]
        insteadOf = https://
        insteadOf = ssh://
        insteadOf = git://
        [user]
        name = Tester
        email = tester@example.invalid
        """
}


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="rewrite the answers in tests/golden")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty cache, a search by words, a project of its own, and no way to reach another host."""
    for kind in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "home" / kind.lower()))
    for name in list(os.environ):
        if name.upper().endswith(
            ("_PROXY", "_INDEX_URL", "_INDEX", "VIRTUAL_ENV", "CONDA_PREFIX", "_COLOR")
        ) or name.upper().startswith(CLIENT_VARIABLES):
            monkeypatch.delenv(name)
    # The package clients are programs of their own, which the guard on sockets does not reach.
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(write(tmp_path / "system", {"uv/uv.toml": ""})))
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
    monkeypatch.setenv("NPM_CONFIG_OFFLINE", "true")
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("CARGO_NET_OFFLINE", "true")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(write(tmp_path, GIT_SETTINGS) / "gitconfig"))
    monkeypatch.setenv("MAVEN_OPTS", f"-Dmaven.repo.local={tmp_path / 'maven'}")
    for name in ("GOMODCACHE", "CARGO_HOME", "GRADLE_USER_HOME", "MANPATH"):
        monkeypatch.setenv(name, str(tmp_path / "home" / name.lower()))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    configure("")
    monkeypatch.chdir(write(tmp_path / "project", {".git/HEAD": ""}))
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host not in ("localhost", "127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(f"tests do not look up {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A function from a sample site's name to its folder. Each is built once, when first wanted."""
    sites, work = tmp_path_factory.mktemp("sites"), tmp_path_factory.mktemp("work")
    builds = {}

    def folder(name):
        if not generators.is_available(name):
            assert not os.environ.get("DOCPEEK_ALL_GENERATORS"), (
                f"the generator of {name} is missing"
            )
            pytest.skip(f"{generators.PROGRAMS[name]} is not installed")
        for wanted in [name, *generators.SPHINX * (name in generators.SPHINX)]:
            if wanted not in builds:
                builds[wanted] = pool.submit(
                    generators.build, wanted, sites / wanted, work / wanted
                )
        builds[name].result()
        return sites / name

    folder.root = sites
    with ThreadPoolExecutor(2) as pool:
        yield folder


@pytest.fixture
def serve():
    servers = []

    def start(folder, tls=None):
        servers.append(Web(folder, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def web(serve, built):
    return serve(built.root)


@pytest.fixture
def site(web, built):
    """A function from a sample site's name to its URL."""
    return lambda name: f"{web.url}/{built(name).name}"


@pytest.fixture
def furo(site):
    return site("sphinx-furo")


@pytest.fixture
def tiny_folder(tmp_path):
    return write(tmp_path / "tiny", TINY)


@pytest.fixture
def tiny(serve, tiny_folder):
    return serve(tiny_folder)


@pytest.fixture
def forge(serve, tmp_path):
    return Forge(serve(tmp_path), tmp_path / "forge")


@pytest.fixture
def index(serve, tmp_path, monkeypatch):
    """A package index, which the user's own settings of pip and npm name."""
    web = serve(write(tmp_path / "index", {"empty": ""}))
    settings = {
        "pip.conf": f"[global]\nindex-url = {web.url}/simple/\n",
        "npmrc": f"registry={web.url}/\n",
    }
    monkeypatch.setenv("PIP_CONFIG_FILE", str(write(tmp_path, settings) / "pip.conf"))
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("NPM_CONFIG_OFFLINE")
    return PackageIndex(web)


@pytest.fixture
def golden(request):
    """A function that compares answers with those recorded under a name."""

    def check(name, answers):
        path = REPOSITORY / f"tests/golden/{name}.json"
        if request.config.getoption("--record"):
            text = json.dumps(answers, indent=1, ensure_ascii=False)
            write(path.parent, {path.name: f"{text}\n"})
        assert answers == json.loads(path.read_bytes())

    return check
