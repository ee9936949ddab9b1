import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "src"))
project = "Tidepool Kit"
version = release = "1.4"
copyright = "Tidepool authors"
extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx_copybutton",
    "sphinx_design",
    "sphinx_inline_tabs",
]
autosummary_generate = False
mathjax_path = "mathjax.js"  # keeps outside hosts out of the pages
