"""Site generators. Their markup is in `toolkit/dialects/`, and their indexes are told apart."""

from docpeek_processors.toolkit.plain.generated import Generator

DOCUSAURUS = Generator(
    "Docusaurus",
    file=r"assets/js/runtime~main\.[\w.]*js",
    version=r"""name=["']?docusaurus_version["']? content=["']?([^"'\s>]+)""",
).processor("Docusaurus sites, through a local search plug-in or the sitemap")

STARLIGHT = Generator("Starlight", file=r"_astro/[\w.-]+\.(?:js|css)").processor(
    "Starlight sites, through Pagefind and the sitemap"
)

VITEPRESS = Generator("VitePress", file=r"assets/app\.[\w-]+\.js").processor(
    "VitePress sites, through the local search index or the sidebar"
)

HUGO = Generator("Hugo").processor("Hugo sites, through the theme's search index or the sitemap")
