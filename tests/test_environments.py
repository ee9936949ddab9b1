"""Finding a project's Python environment, and the modules that are installed in it."""

import base64
import hashlib
import json
import os
from pathlib import Path

import pytest

from helpers import failure, query, write
from packages import install_python


def install(environment, text="Ours.", name="kit"):
    source = f'def surge():\n    """{text}"""'
    return install_python(name, {f"{name}.py": source}, environment=environment)


def said(name="kit"):
    return query(f"installed:{name}", "surge").documents[0].content


def tag(path):
    return base64.urlsafe_b64encode(hashlib.sha256(bytes(path.resolve())).digest()).decode()[:8]


@pytest.mark.parametrize("moved_by", ["", "variable", "user", "project"])
def test_the_environment_that_poetry_has_chosen(tmp_path, monkeypatch, moved_by):
    write(Path.cwd(), {"pyproject.toml": '[tool.poetry]\nname = "app"', "src/a.py": ""})
    home = Path(os.environ["XDG_CACHE_HOME"], "pypoetry/virtualenvs")
    home = tmp_path / "moved/virtualenvs" if moved_by else home
    if moved_by == "variable":
        monkeypatch.setenv("POETRY_CACHE_DIR", str(home.parent))
    elif moved_by:
        user = Path(os.environ["XDG_CONFIG_HOME"], "pypoetry/config.toml")
        file = user if moved_by == "user" else Path.cwd() / "poetry.toml"
        write(file.parent, {file.name: f"[virtualenvs]\npath = '{home}'"})
    name = f"app-{tag(Path.cwd())}"
    install(home / f"{name}-py3.11")
    install(home / f"{name}-py3.12", "Of another Python.")
    install(home / "app-00000000-py3.11", "Of another checkout.")
    write(home, {"envs.toml": f'["{name}"]\nminor = "3.11"'})
    monkeypatch.chdir("src")
    assert said() == "Ours."


def test_pipenvs_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKON_HOME", str(tmp_path / "envs"))
    install(tmp_path / "envs" / f"project-{tag(write(Path.cwd(), {'Pipfile': ''}) / 'Pipfile')}")
    assert said() == "Ours."


def test_pdms_environment_and_a_conda_prefix_in_the_project(tmp_path):
    install(tmp_path / "central", "PDM's.")
    write(Path.cwd(), {".pdm-python": f"{tmp_path}/central/bin/python\n"})
    assert said() == "PDM's."
    install("env")
    Path("env/pyvenv.cfg").rename(write(Path("env/conda-meta"), {"history": ""}) / "moved")
    assert said() == "Ours."


def test_pixis_default_environment_yields_only_to_an_active_one(tmp_path, monkeypatch):
    for name in ("bench", "default"):
        install(f".pixi/envs/{name}", name)
        Path(f".pixi/envs/{name}/pyvenv.cfg").unlink()
    install(base := write(tmp_path / "conda", {"condabin/conda": ""}), "base")
    monkeypatch.setenv("CONDA_PREFIX", str(base))
    assert said() == "default"
    monkeypatch.setenv("CONDA_PREFIX", str(Path.cwd() / ".pixi/envs/bench"))
    assert said() == "bench"


@pytest.mark.parametrize("place", ["lib/python3.11/site-packages", "lib/python3/dist-packages"])
def test_system_site_packages_come_after_the_environments_own(tmp_path, place):
    base = write(tmp_path / "base", {"lib/python3.11/os.py": "", "lib/python3/x": ""})
    install(base, "The system's.")
    install(base, "The system's.", "other").rename(base / place)
    install(".venv")
    config = f"home = {base}/bin\nversion = 3.11.7\ninclude-system-site-packages = "
    write(Path(".venv"), {"pyvenv.cfg": f"{config}false\n"})
    assert failure(said, "other").code == "unresolved-name"
    write(Path(".venv"), {"pyvenv.cfg": f"{config}True\r\n"})
    assert (said(), said("other")) == ("Ours.", "The system's.")


@pytest.mark.parametrize("module", ["kit.py", "tools.py", "src/kit.py", "kit/core.py"])
@pytest.mark.parametrize("loader", ["kit.pth", "_kit_editable_loader.py"])
def test_the_modules_of_an_editable_install(tmp_path, module, loader):
    theirs = 'def surge():\n    """Not a part of it."""'
    files = {
        module: 'def surge():\n    """Ours."""',
        "setup.py": theirs,
        "tests/__init__.py": theirs,
    }
    source = write(tmp_path / "source", files)
    url = json.dumps({"url": source.as_uri(), "dir_info": {"editable": True}})
    named = source / "src" if module.startswith("src") else source
    install_python("kit", {loader: f"{named}\n", "kit-1.0.dist-info/direct_url.json": url})
    assert [found.content for found in query("installed:kit", "surge").documents] == ["Ours."]
