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
PROGRAMS = {
    "rustdoc": "cargo",
    "mdbook": "mdbook",
    "docbook": "xsltproc",
    "vitepress": "vitepress",
    "vitepress-search": "vitepress",
    "docusaurus": "docusaurus",
    "starlight": "astro",
    "typedoc": "typedoc",
    "hugo": "hugo",
    "javadoc": "javadoc",
    "doxygen": "doxygen",
    "yard": "yard",
    "texinfo": "makeinfo",
    "asciidoc": "asciidoctor",
    "gtk-doc": "gtkdoc-mkhtml",
    "gi-docgen": "gi-docgen",
}
# None of them is to look for a newer version of itself, or to report its use.
QUIET = dict.fromkeys(
    "NO_MKDOCS_2_WARNING NO_UPDATE_NOTIFIER ASTRO_TELEMETRY_DISABLED DO_NOT_TRACK CI".split(), "1"
) | {"ASTRO_DISABLE_UPDATE_CHECK": "true"}
# Its cache would lie in the shared node_modules, and break the next build.
QUIET["DOCUSAURUS_NO_PERSISTENT_CACHE"] = "1"


def is_available(name):
    if name == "hugo" and not shutil.which("node"):
        return False
    is_on_path = name not in PROGRAMS or shutil.which(PROGRAMS[name])
    return is_on_path and (name != "docbook" or DOCBOOK_XSL.exists())


def build(name, out, work):
    """Generators leave caches beside their input, so each works on a copy."""
    shutil.copytree(SAMPLE, work)
    shutil.copytree(work / "assets", work / "mkdocs/docs", dirs_exist_ok=True)

    def run(folder, *command):
        environment = os.environ | QUIET
        program = shutil.which(command[0])
        done = subprocess.run(
            [program, *command[1:]], cwd=work / folder, env=environment, capture_output=True
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def python(folder, *command):
        run(folder, sys.executable, "-m", *command)

    def with_pages(generator, pages):
        """The folder of a generator's sample, with the guide written in its dialect."""
        folder = work / "js" / generator
        if generator != "hugo":
            (folder / "node_modules").symlink_to(node_modules(PROGRAMS[name]))
        run(folder, "node", "../pages.mjs", generator, pages)
        return folder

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
            (work / "vitepress/node_modules").symlink_to(node_modules("vitepress"))
            run("vitepress", "vitepress", "build", "--outDir", out)
        case "vitepress-search":
            run(with_pages("vitepress", "."), "vitepress", "build", "--outDir", out)
        case "docusaurus":
            run(with_pages(name, "docs"), "docusaurus", "build", "--no-minify", "--out-dir", out)
        case "starlight":
            run(with_pages(name, "src/content/docs"), "astro", "build")
            shutil.move(work / "js/starlight/dist", out)
        case "typedoc":
            run(with_pages(name, "guide"), "typedoc", "--out", out)
        case "hugo":
            address = "https://tidepool.example/hugo/"
            run(with_pages(name, "content"), "hugo", "--baseURL", address, "--destination", out)
        case "javadoc":
            sources = (work / "java").rglob("*.java")
            run("java", "javadoc", "-quiet", "-use", "-linksource", "-d", out, *sources)
        case "doxygen":
            run("doxygen", "doxygen")
            shutil.move(work / "doxygen/html", out)
        case "yard":
            run("yard", "yard", "doc", "--no-save", "-o", out, "-", "Walking.rdoc")
        case "texinfo":
            run("texinfo", "makeinfo", "--html", "-o", out, "manual.texi")
        case "asciidoc":
            run("asciidoc", "asciidoctor", "-D", out, *(work / "asciidoc").iterdir())
        case "gtk-doc":
            run("gtk-doc", "gtkdoc-scan", "--module=tide", "--source-dir=.")
            run("gtk-doc", "gtkdoc-mkdb", "--module=tide", "--source-dir=.", "--xml-mode")
            out.mkdir()
            run(out, "gtkdoc-mkhtml", "tide", work / "gtk-doc/tide-docs.xml")
            run("gtk-doc", "gtkdoc-fixxref", "--module=tide", f"--module-dir={out}")
        case "gi-docgen":
            options = "--no-namespace-dir", "--config=tide.toml", f"--output-dir={out}"
            run("gi-docgen", "gi-docgen", "generate", *options, "Tide-1.0.gir")


def node_modules(program):
    return next(p for p in Path(shutil.which(program)).parents if p.name == "node_modules")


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
