"""Building the sample library's documentation with the real generators."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SAMPLE = Path(__file__).with_name("sample")
DOCBOOK_XSL = Path("/usr/share/xml/docbook/stylesheet/docbook-xsl/html/chunk.xsl")
SPHINX = ["sphinx-furo", "sphinx-pydata", "sphinx-rtd"]
PYTHON_API = [*SPHINX, "mkdocs-material", "zensical", "pydoctor"]
EVERY_SITE = [*PYTHON_API, "mkdocs-plain", "rustdoc", "mdbook", "docbook", "vitepress"]
# These are no Python packages. Their tests are skipped where they are missing; .ci/run has them.
PROGRAMS = {"rustdoc": "cargo", "mdbook": "mdbook", "docbook": "xsltproc", "vitepress": "vitepress"}


def is_available(name):
    is_on_path = name not in PROGRAMS or shutil.which(PROGRAMS[name])
    return is_on_path and (name != "docbook" or DOCBOOK_XSL.exists())


def build(name, out, work):
    """Generators leave caches beside their input, so each works on a copy."""
    shutil.copytree(SAMPLE, work)
    shutil.copytree(work / "assets", work / "mkdocs/docs", dirs_exist_ok=True)

    def run(folder, *command):
        environment = os.environ | {"NO_MKDOCS_2_WARNING": "1"}
        program = shutil.which(command[0])
        done = subprocess.run(
            [program, *command[1:]], cwd=work / folder, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def python(folder, *command):
        run(folder, sys.executable, "-m", *command)

    def sphinx(builder, theme, *more):
        python(
            "",
            "sphinx",
            "-b",
            builder,
            "-D",
            f"html_theme={theme}",
            *more,
            "-d",
            "trees",
            "sphinx",
            out,
        )

    match name:
        case "sphinx-furo":
            sphinx("html", "furo")
        case "sphinx-pydata":
            sphinx("dirhtml", "pydata_sphinx_theme")
        case "sphinx-rtd":
            sphinx("singlehtml", "sphinx_rtd_theme")
        case "sphinx-next":
            _next_version(work)
            sphinx("html", "alabaster", "-D", "version=2.0", "-D", "release=2.0")
        case "mkdocs-material":
            python("mkdocs", "mkdocs", "build", "-d", out)
        case "mkdocs-plain":
            python("mkdocs", "mkdocs", "build", "-t", "readthedocs", "-d", out)
        case "zensical":
            python("mkdocs", "zensical", "build")
            shutil.move(work / "mkdocs/site", out)
        case "pydoctor":
            project = "--project-name=Tidepool Kit", "--project-version=1.4", "--docformat=google"
            python(
                "",
                "pydoctor",
                *project,
                "--disable-intersphinx-cache",
                f"--html-output={out}",
                "src/tidepool",
            )
        case "rustdoc":
            run("crate", "cargo", "doc", "--offline", "--no-deps", "--target-dir", "target")
            shutil.move(work / "crate/target/doc", out)
        case "mdbook":
            run("book", "mdbook", "build", "-d", out)
        case "docbook":
            names = "--param", "use.id.as.filename", "1", "--stringparam", "base.dir", f"{out}/"
            run("docbook", "xsltproc", "--nonet", *names, DOCBOOK_XSL, "manual.xml")
        case "vitepress":
            modules = next(
                p for p in Path(shutil.which("vitepress")).parents if p.name == "node_modules"
            )
            (work / "vitepress/node_modules").symlink_to(modules)
            run("vitepress", "vitepress", "build", "--outDir", out)


def _next_version(work):
    """Version 2.0 adds, removes, moves, changes and deprecates one thing each."""

    def edit(file, old, new):
        text = (work / file).read_text(encoding="utf-8")
        assert old in text
        (work / file).write_text(text.replace(old, new), encoding="utf-8")

    edit("src/tidepool/__init__.py", "timeout: float = 3.0", "timeout: float = 9.0")
    edit("src/tidepool/__init__.py", "Open the gauge at a station.", "Open the gauge at a post.")
    edit("src/tidepool/gauge.py", "async def watch", "async def follow")
    edit(
        "src/tidepool/gauge.py",
        '*above*."""',
        '*above*.\n\n        .. versionadded:: 2.0\n        """',
    )
    edit(
        "src/tidepool/units.py",
        'Grund)."""',
        'Grund).\n\n    .. deprecated:: 2.0 Use metres throughout.\n    """',
    )
    driver = ".. c:function:: int tide_open(const char *station)\n\n   Open the driver.\n\n"
    edit("sphinx/reference.rst", driver, "")
    edit("sphinx/api.rst", "Top level\n", f"{driver}Top level\n")
