"""A question finds its words in their other forms, in the source's own language."""

import shutil
import subprocess
import sys
import unicodedata
from typing import NamedTuple

import pytest

from generators import node_modules
from helpers import cli, codes, names, query, write


class Manual(NamedTuple):
    filler: str
    pages: dict[str, list[str]]  # by a page's text, the questions that it answers


MANUALS = {
    "de": Manual(
        "Hier steht nichts, was für die Arbeit mit dem Programm wichtig ist.",
        {
            "Abgelaufene Zertifikate werden in jeder Nacht von dem Dienst erneuert.": [
                "Wie erneuere ich ein Zertifikat?",
                "Zertifikaten",
            ],
            "Die Kopien der Datenbanken liegen in verschlüsselten Verzeichnissen.": [
                "verschlüsseltes Verzeichnis",
                "verschluesselte Datenbank",
                "Wo ist die Datenbank?",
            ],
            "Die Größen der Warteschlangen begrenzt `max_retries` auf Straßen.": [
                "Grösse einer Warteschlange",
                "STRASSE",
                "max retry",
            ],
        },
    ),
    "fr": Manual(
        "Il ne se passe rien dans cette partie, qui est vide pour le moment.",
        {
            "Les certificats expirés sont renouvelés chaque nuit.": [
                "Comment renouveler un certificat ?",
                "l'expiration du certificat",
            ],
            "La sécurité des données chiffrées dépend de vos clés.": [
                "chiffrer",
                "securites",
                unicodedata.normalize("NFD", "donnée chiffrée"),
                "Qu'est-ce que le chiffrement ?",
            ],
        },
    ),
    "es": Manual(
        "Aquí no hay nada que sea importante para el trabajo.",
        {
            "Las conexiones caducadas se cierran cada noche.": ["¿Cuándo caduca una conexión?"],
            "Los usuarios guardan sus configuraciones en la carpeta.": [
                "como guardar la configuracion"
            ],
        },
    ),
    "it": Manual(
        "Qui non c'è niente che sia importante per il lavoro.",
        {
            "I certificati scaduti vengono rinnovati ogni notte.": [
                "Come rinnovare un certificato?"
            ],
            "Gli utenti salvano le impostazioni nella cartella.": ["impostazione dell'utente"],
        },
    ),
    "pt-BR": Manual(
        "Aqui não há nada que seja importante para o trabalho.",
        {
            "As configurações são guardadas em uma pasta.": ["configuração", "configuracao"],
            "Os certificados expirados são renovados pela manhã.": [
                "Como posso renovar um certificado?"
            ],
        },
    ),
    "nl": Manual(
        "Hier staat niets dat voor het werk van belang is.",
        {
            "Verlopen certificaten worden elke nacht vernieuwd.": [
                "Hoe vernieuw ik een certificaat?"
            ],
            "De mogelijkheden van gebruikers zijn beperkt.": ["mogelijkheid gebruiker"],
        },
    ),
    "sv": Manual(
        "Här finns inget som är viktigt för arbetet.",
        {
            "Säkerhetskopiorna ligger i krypterade kataloger.": [
                "Var finns en säkerhetskopia?",
                "sakerhetskopior",
            ],
            "Användarna skapas med ett kommando.": ["Hur skapar jag en användare?"],
        },
    ),
    "ru": Manual(
        "Здесь нет ничего, что важно для работы.",
        {
            "Просроченные сертификаты обновляются каждую ночь.": [
                "Что делать с просроченным сертификатом?"
            ],
            "Ёмкость хранилища ограничена.": ["емкости", "ёмкостью"],
            "Счет за новый тариф приходит по утрам.": ["счёта", "нового"],
        },
    ),
}
ENGLISH = "The man who wrote this comment wants you to know that it will die with the process."
NEEDS_PAGEFIND = pytest.mark.skipif(not shutil.which("astro"), reason="it comes with Starlight")


def texts_of(language, fillers):
    """By their titles, which tell nothing. The answers come last."""
    manual = MANUALS[language]
    texts = [manual.filler] * fillers + list(manual.pages)
    return {f"P{number:03}": text for number, text in enumerate(texts)}


def markdown(folder, texts):
    return write(folder, {f"{title}.md": f"# {title}\n\n{text}\n" for title, text in texts.items()})


def html(folder, language, texts, marks=""):
    def page(title, body):
        main = f"<main {marks}><h1>{title}</h1>{body}</main>"
        return f'<!doctype html><html lang="{language}"><meta charset="utf-8"><body>{main}'

    links = "".join(f'<p><a href="{title}.html">{title}</a></p>' for title in texts)
    pages = {f"{title}.html": page(title, f"<p>{text}</p>") for title, text in texts.items()}
    return write(folder, pages | {"index.html": page("Start", links)})


def run_pagefind(package, folder):
    program = node_modules("astro") / package / "lib/runner/bin.cjs"
    subprocess.run(["node", program, "--site", folder], check=True, capture_output=True)


def misses(location, language, texts):
    titles = {text: title for title, text in texts.items()}
    return [
        (term, found)
        for text, terms in MANUALS[language].pages.items()
        for term in terms
        if (found := names(query(location, term))[:1]) != [titles[text]]
    ]


@pytest.mark.parametrize("fillers", [0, 110])
@pytest.mark.parametrize("language", MANUALS)
def test_a_folder(tmp_path, language, fillers):
    texts = texts_of(language, fillers)
    assert misses(markdown(tmp_path / "docs", texts), language, texts) == []


def test_a_folder_of_many_languages_its_index_and_its_export(tmp_path, monkeypatch):
    texts = {f"E{number}": ENGLISH for number in range(30)}
    for code in MANUALS:
        texts |= {f"{code[:2].upper()}{title}": text for title, text in texts_of(code, 1).items()}
    folder = markdown(tmp_path / "docs", texts)

    def check():
        assert [miss for code in MANUALS for miss in misses(folder, code, texts)] == []
        assert names(query(folder, "comment man"))[0].startswith("E")

    check()
    cli("index", folder, "--export", tmp_path / "file")
    check()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    cli("index", folder, "--import", tmp_path / "file")
    check()


@pytest.mark.parametrize("language", MANUALS)
def test_a_site_without_a_search_index(tmp_path, serve, language):
    texts = texts_of(language, 3)
    assert misses(serve(html(tmp_path / "site", language, texts)).url, language, texts) == []


def test_titles_choose_pages_in_the_language_that_the_site_declares(tmp_path, serve):
    texts = {f"Getting-to-the-{n}": "Nichts." for n in range(40)} | {"Zertifikate": "Ablauf."}
    site = serve(html(tmp_path / "site", "de", texts))
    assert names(query(site.url, "Zertifikaten")) == ["Zertifikate"]


@pytest.mark.parametrize(("language", "setting"), [*((c, c) for c in MANUALS), ("de", "en")])
def test_the_stems_that_sphinx_publishes(tmp_path, serve, language, setting):
    texts = texts_of(language, 30)
    files = {f"{title}.rst": f"{title}\n====\n\n{text}\n" for title, text in texts.items()}
    files["index.rst"] = "Start\n=====\n\n.. toctree::\n   :glob:\n\n   P*\n"
    files["conf.py"] = f"language = {setting.replace('-', '_')!r}"
    command = [sys.executable, "-m", "sphinx", write(tmp_path / "source", files), tmp_path / "site"]
    subprocess.run(command, check=True, capture_output=True)
    assert misses(serve(tmp_path / "site").url, language, texts) == []


@NEEDS_PAGEFIND
@pytest.mark.parametrize("package", ["pagefind", "pagefind-before-deltas"])
@pytest.mark.parametrize("language", MANUALS)
def test_the_stems_that_pagefind_publishes(tmp_path, serve, language, package):
    texts = texts_of(language, 40)
    folder = html(tmp_path / "site", language, texts, "data-pagefind-body")
    run_pagefind(package, folder)
    assert misses(serve(folder).url, language, texts) == []


@NEEDS_PAGEFIND
def test_the_last_word_of_each_chunk_of_pagefind(tmp_path, serve):
    """Each page has one word, so often that it ends a chunk."""
    words = {"X1": "abholung", "X2": "lieferung", "X3": "zahlung"}
    texts = texts_of("de", 40) | {title: f"{word}en " * 21_000 for title, word in words.items()}
    run_pagefind("pagefind", folder := html(tmp_path / "site", "de", texts, "data-pagefind-body"))
    assert len(list(folder.glob("pagefind/index/*"))) > 2
    site = serve(folder).url
    assert [names(query(site, word)) for word in words.values()] == [[title] for title in words]


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("Abgelaufene Zertifikate erneuern", "abgelaufenes Zertifikat"),
        (unicodedata.normalize("NFD", "Les données sont chiffrées."), "chiffrer"),
        (unicodedata.normalize("NFD", "Новый настройщик"), "настройщика"),
        ("Połączenia są zamykane po błędach.", "polaczenia"),
        ("Τα αρχεία αποθηκεύονται.", "αρχειο"),
        ("Tiedostot tallennetaan ja poistetaan.", "tiedoston"),
        ("Dosyalar her gece için saklanır.", "dosyaları"),
        ("किताबों की सूची", "किताबें"),
        ("De kopie wordt gemaakt.", "maken"),
        ("O módulo os não abre arquivos.", "módulo os"),
        ("O módulo os não abre arquivos.", "os módulos `os`"),
        ("Die Kopien sind hier, und das ist gut. Les données sont chiffrées.", "chiffrement"),
    ],
)
def test_a_tiny_page(tmp_path, text, term):
    folder = markdown(tmp_path / "docs", {"A": "O módulo 1", "B": text})
    assert names(query(folder, term))[:1] == ["B"]


@pytest.mark.parametrize(
    "others",
    [["Call porter"], ["They have a porter with them."], [*[ENGLISH] * 90, "Est la porter"]],
)
def test_english_is_not_stemmed_as_another_language(tmp_path, others):
    texts = {"A": "Open port 80"} | {f"B{number}": text for number, text in enumerate(others)}
    assert names(query(markdown(tmp_path / "docs", texts), "port")) == ["A"]


def test_function_words_are_not_looked_for(tmp_path):
    folder = markdown(tmp_path / "docs", texts_of("de", 1))
    assert names(query(folder, "Wo ist die Giraffe?")) == []
    assert codes(query(folder, "Wie kann ich meine Datenbank verschlüsseln?")) == []


@pytest.mark.parametrize(("written", "typed"), [("الملفات", "ملفات"), ("ملفات", "الملف")])
def test_an_arabic_noun_is_found_with_its_article_or_without(tmp_path, written, typed):
    files = {"a.md": f"# A\n\nيمكن حذف {written} من الخادم", "b.md": "# B\n\nهذا هو المجلد"}
    assert names(query(write(tmp_path / "docs", files), typed)) == ["A"]
