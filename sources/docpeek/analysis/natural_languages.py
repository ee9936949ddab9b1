"""Identifies the human language of a text by its function words, and stems words in it."""

import functools
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from docpeek.analysis.words import STOP_WORDS, stem
from docpeek.model.memo import lazy_pattern


class NaturalLanguage(NamedTuple):
    """What tells a language from others, and what its stemmer does to the start of a word."""

    function_words: str  # articles, pronouns, prepositions, auxiliaries and question words
    accents: str = ""  # its Latin letters beyond ASCII
    script: str = ""  # the range of its letters, if they are not Latin
    prefixes: str = ""  # the first two letters of each prefix that its stemmer takes off


ENGLISH = "en"
# The languages other than English that can be stemmed, by ISO 639-1 code, as PyStemmer takes them
LANGUAGES = {
    "ar": NaturalLanguage(
        "أن أو أين إلى التي الذي على عن في كيف لماذا ما ماذا متى مع من هذا هذه هل يمكن يمكنني",
        script="\u0621-\u064a",
        prefixes="ال با لل وا",
    ),
    "ca": NaturalLanguage(
        """a al als amb aquest aquesta cada com de del dels el els en es està hi i l la les més no
        on per perquè però pot puc qual quan que quin quina què se són un una és""",
        "àçèéíïòóúü",
    ),
    "cs": NaturalLanguage(
        """a aby ale co do jak jako jaká jaké jaký je jsou k kde kdy když která které který lze mohu
        můžu na nebo o od po pokud pro proč při s se si to u v ve z za ze že""",
        "áčďéěíňóřšťúůýž",
    ),
    "da": NaturalLanguage(
        """af at bliver de den denne der det dette du efter eller en er et for fra har hvad hver
        hvilke hvilken hvis hvor hvordan hvorfor hvornår i ikke jeg kan man med min mine mit når og
        om på skal som til ved være""",
        "åæéø",
    ),
    "de": NaturalLanguage(
        """aber als am an auch auf aus bei beim bin bis da damit dann das dass dem den der des die
        diese diesem diesen dieser dieses du durch ein eine einem einen einer eines er es für gibt
        habe haben hat ich ihr ihre im in ins ist jede jedem jeden jeder jedes kann können lassen
        lässt man mein meine meinem meinen meiner mich mir mit muss müssen nach nicht ob oder sein
        sich sie sind so soll um und uns vom von vor wann war warum was welche welchem welchen
        welcher welches wenn wer werden wie wieso wir wird wo woher wohin womit wurde wurden zu zum
        zur über""",
        "äöüß",
    ),
    "el": NaturalLanguage(
        """από γιατί για δεν είναι η θα και με μια μπορώ να ο οι ποια ποιο πού πότε πώς σε στα στη
        στην στο τα τη την της τι το τον του των ένα""",
        script="\u0386-\u03ce",
    ),
    "eo": NaturalLanguage("al de en estas kaj kiam kie kiel kio kiu kun la mi por ĉu", "ĉĝĥĵŝŭ"),
    "es": NaturalLanguage(
        """a al cada como con cual cuando cuál cuáles cuándo cuánto cómo de debe debo del desde
        donde dónde el en entre es esta estas este esto estos está están ha hacer hago han hay la
        las le lo los me mi mis más no o para pero por porque puede pueden puedo que quién qué se
        ser si sobre son su sus un una unas unos y yo""",
        "áéíñóúü",
    ),
    "et": NaturalLanguage(
        "ei et ja kas kui kuidas kus ma miks millal mis ning on saab see või", "äõöüšž"
    ),
    "eu": NaturalLanguage("bat da dira ditu du edo eta ez hau noiz nola non zein zer", "ñ"),
    "fa": NaturalLanguage(
        "آیا از است این با برای به در را که و چرا چطور چه چگونه کجا یک", script="\u067e-\u06cc"
    ),
    "fi": NaturalLanguage(
        """ei että ja joka jos kanssa kuin kuinka kun mikä miksi milloin minä missä miten mitä mutta
        myös on ovat se sekä tai tämä voi voin""",
        "äåö",
    ),
    "fr": NaturalLanguage(
        """a au aux avec c ce ces cet cette chaque combien comment d dans de des dois doit du elle
        elles en est et faire faut il ils j je l la le les leur leurs ma mais mes mon n ne nous on
        ont ou où par pas peut peuvent peux pour pourquoi puis qu quand que quel quelle quelles
        quels qui quoi s sa se ses si son sont sur un une vos votre vous y à été être""",
        "àâçèéêëîïôùûœ",
    ),
    "ga": NaturalLanguage("agus an ar atá cad conas cá go le na ní seo tá", "áéíóú"),
    "hi": NaturalLanguage(
        "एक और कब कहाँ का कि की के कैसे को क्या क्यों पर में मैं यह से है हैं", script="\u0904-\u094d"
    ),
    "hu": NaturalLanguage(
        """a az azt egy ez ezt ha hogy hogyan hol is kell lehet meg melyik mi mikor minden mit miért
        nem tudok tudom vagy van vannak és""",
        "áéíóöúüőű",
    ),
    "hy": NaturalLanguage("այս են է ինչ ինչպես որ որտեղ և", script="\u0531-\u0587"),
    "id": NaturalLanguage(
        """adalah akan apa atau bagaimana bisa cara dalam dan dapat dari dengan di ini itu kapan ke
        mana mengapa oleh pada saya setiap tidak untuk yang""",
        prefixes="be di ke me pe te",
    ),
    "it": NaturalLanguage(
        """a agli ai al all alla alle che chi ci come con cosa da dai dal dall dalla degli dei del
        dell della delle dello deve devo di dove e ed essere faccio fare gli ha hanno i il in io l
        la le lo ma mi mia mio negli nei nel nell nella nelle non o ogni per perché più posso
        possono può qual quale quali quando questa questo se si sono su sul sull sulla un una uno
        vengono viene è""",
        "àèéìòù",
    ),
    "lt": NaturalLanguage("ar arba galiu ir iš kad kada kaip kas kodėl kur su yra į", "ąčęėįšūųž"),
    "ne": NaturalLanguage("कसरी कहाँ किन छ छन् पनि यो र हो", script="\u0904-\u094d"),
    "nl": NaturalLanguage(
        """aan als bij dan dat de deze die dit door een elke en er hebben heeft het hoe ik in is je
        kan kun kunnen kunt maar met mijn moet naar niet of om ook op over te u uit uw van voor waar
        waarom wanneer wat welk welke wie worden wordt zich zijn""",
        "éëï",
        prefixes="ge",
    ),
    "no": NaturalLanguage(
        """at av blir de den denne der det dette du eller en er et etter for fra har hva hver hvilke
        hvilken hvis hvor hvordan hvorfor i ikke jeg kan man med min mine mitt når og om på skal som
        til ved være å""",
        "åæéø",
    ),
    "pl": NaturalLanguage(
        """a aby ale co czy dla dlaczego do gdzie i jak jaka jaki jakie jest jeśli kiedy która które
        który lub mogę można na nie o od oraz po przez się są to w z za ze że""",
        "ąćęłńóśźż",
    ),
    "pt": NaturalLanguage(
        """a ao aos as cada com como da das de deve devo do dos e em entre essa esse esta este está
        estão eu fazer faço foi há isso mais mas meu meus minha na nas no nos não o onde os ou para
        pela pelo pode podem por porque posso quais qual quando que se ser seu sobre sua são tem
        todas todos um uma você à é""",
        "àáâãçéêíóôõú",
    ),
    "ro": NaturalLanguage(
        """a al care ce cu cum când de din este fiecare la nu o pe pentru poate pot prin sau se sunt
        să un unde unei unui în şi și""",
        "âîășşțţ",
    ),
    "ru": NaturalLanguage(
        """а бы был была были было быть в вам во вы где да для до его если есть ещё её же за зачем и
        из или их к как какая какие каким какое какой ко когда который кто куда ли мне мной могу мои
        мой можно моя мы на надо не но нужно о об он она они от по под почему при про с сколько со
        так такое то у уже чем что чтобы эта эти это этот я""",
        script="\u0401-\u045f",
    ),
    "sr": NaturalLanguage(
        """da gde i ili iz je kada kako koja koje koji mogu na od sa se su u za zašto šta
        зашто како која које који са се су шта је""",
        "čćđšž",
    ),
    "sv": NaturalLanguage(
        """att av de den denna det detta du efter eller en ett finns från för gör har hur i inte jag
        kan man med min mina mitt när och om på ska som till vad var varför varje vid vilka vilken
        vilket är""",
        "äåéö",
    ),
    "ta": NaturalLanguage("இந்த எங்கே என்ன எப்படி ஏன் ஒரு மற்றும்", script="\u0b85-\u0bcd"),
    "tr": NaturalLanguage(
        """ben bir bu da de hangi her ile için mi mu mü mı nasıl ne neden nedir nerede olan olarak
        ve veya""",
        "âçöüğış",
    ),
    "yi": NaturalLanguage("און איז די דער וואס ווי פון", script="\u05d0-\u05f2"),
}
# Function words that are also English words or stems, or common in code
AMBIGUOUS = STOP_WORDS | set(
    """
    ai al ale all ar au aux av bat ben bin bis cad care ce cet chi ci co com come comment con cu cum
    da dai dan dat de del dell den der des det di die din dir dit do door dos dove du ed ei el els
    em en er es est et eta eu fare go ha han har hat hay her hi il im ini ins io ir iz ja kde la le
    lo ma man mas med meg met mi min mine mir mis mit mitt mon mu na nas ne no non nos nu ob od og
    om op os over par para pas pe per po pod pot pour pro qual sa se see seo ser si son su sur tai
    te till todos um un uno van var ve vers vid von war wo za ze
    """.split()
)
_EVIDENCE_ENOUGH = 8  # so many function words identify a language in a text of any length
_WORDS_PER_CHANCE_MATCH = 60  # one word in so many may look like a foreign one by chance
_ENDING_LETTERS = 6  # how many a stemmer may look at
_ACCENTED = lazy_pattern("[\u00df-\u00f6\u00f8-\u024f]")  # a Latin letter beyond ASCII
_MARKS = lazy_pattern("[\u0300-\u036f\u064b-\u065f]")  # a combining accent or an Arabic vowel clue
_NON_LATIN_WORD = lazy_pattern("[\u0386-\u0bcd]{3}")  # in any of the scripts from Greek to Tamil
# The letters that Unicode does not decompose
_STROKES = str.maketrans({"æ": "ae", "đ": "d", "ı": "i", "ł": "l", "ø": "o", "œ": "oe"})


def language_code(tag: str) -> str:
    """Return the key in `LANGUAGES` for a language tag, such as `pt-BR` or `nb`."""
    code = re.split("[-_]", tag.strip().lower())[0]
    return "no" if code in ("nb", "nn") else code


def unaccented(word: str) -> str:
    """Return the word in lower case as it is typed without accents, even the dots of `ё`."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", word.casefold())).translate(_STROKES)


@functools.cache
def function_words(language: str) -> frozenset[str]:
    """Return a language's function words, with their accents and without."""
    words = LANGUAGES[language].function_words.split()
    return frozenset([*words, *map(unaccented, words)])


class Wording(NamedTuple):
    """What a text shows of its language."""

    words: set[str]  # all that stands between spaces, which leaves out most of any code
    foreign: str  # those of them that are not ASCII
    length: int  # in words


def wording_of(text: str) -> Wording:
    """Return the words of a text, and which of them are not ASCII."""
    words = set(text.split())
    if text.isascii():
        return Wording(words, "", text.count(" "))
    foreign = unicodedata.normalize("NFC", " ".join(itertools.filterfalse(str.isascii, words)))
    words.update(foreign.split())
    return Wording(words, foreign, text.count(" "))


def language_evidence(text: Wording) -> dict[str, float]:
    """Count, for each language, the text's function words that no likelier language explains.

    An ambiguous word counts as half, and accents that fit count as one.
    """
    by_word = _evidence_by_word()
    clues = Counter(by_word[word] for word in set(map(str.lower, by_word.keys() & text.words)))
    if accents := set(_ACCENTED.findall(text.foreign.lower()) if text.foreign else ()):
        fitting = (code for code, each in LANGUAGES.items() if accents <= set(each.accents))
        clues[tuple((code, 1) for code in fitting)] += 1
    totals = dict.fromkeys([ENGLISH, *LANGUAGES], 0.0)
    evidence = totals.copy()
    for clue, times in clues.items():
        for code, count in clue:
            totals[code] += count * times
    for clue, times in clues.items():
        best = max([totals[code] for code, _ in clue], default=0)
        for code, count in clue:
            if totals[code] == best:
                evidence[code] += count * times
    return evidence


def detect_languages(text: Wording, evidence: Mapping[str, float]) -> list[str]:
    """Return the languages other than English that a text may be in, wholly or in a good part."""
    best = max(map(evidence.__getitem__, LANGUAGES))
    by_chance = min(_EVIDENCE_ENOUGH, text.length / _WORDS_PER_CHANCE_MATCH)
    least = max(1, min(best, 2), by_chance, evidence[ENGLISH] / 3)
    has_script = text.foreign and _NON_LATIN_WORD.search(text.foreign)
    return [
        code
        for code, each in LANGUAGES.items()
        if evidence[code] >= least
        or (has_script and each.script and re.search(f"[{each.script}]{{3}}", text.foreign))
    ]


def stem_in(word: str, language: str) -> set[str]:
    """Return the word's stem by each of the stemmers that a language has had."""
    algorithms = [language, "dutch_porter"] if language == "nl" else [language]
    # The Arabic stemmer takes a noun's ending off only if the article shows it to be a noun.
    forms = [word, f"\u0627\u0644{word}"] if language == "ar" else [word]
    return {stem(form, algorithm) for algorithm in algorithms for form in forms}


def possible_stems(word: str, language: str) -> set[str]:
    """Return the stems that a word may have in a language, whether or not its accents were typed.

    `language` is a tag such as `pt-BR`. In one without a stemmer, a word is its own stem.
    """
    code, word = language_code(language), unicodedata.normalize("NFC", word.lower())
    accents = LANGUAGES[code].accents if code in LANGUAGES else ""
    spellings = {word, *_with_accents(unaccented(word), accents)}
    return {each for spelling in spellings for each in stem_in(spelling, code)}


def _with_accents(word: str, accents: str) -> Iterator[str]:
    """Yield the word with every choice of up to two accents on its ending.

    A stemmer knows `-ções`, but not the `-coes` that people type.
    """
    places = range(max(0, len(word) - _ENDING_LETTERS), len(word))
    changes = [
        (at, letter) for letter in accents for at in places if unaccented(letter) == word[at]
    ]
    for count in range(3):
        for chosen in map(dict, itertools.combinations(changes, count)):
            yield "".join(chosen.get(at, letter) for at, letter in enumerate(word))


@functools.cache
def _evidence_by_word() -> dict[str, tuple[tuple[str, float], ...]]:
    """Map each function word, also capitalized, to the evidence that it is for each language."""
    by_word: dict[str, dict[str, float]] = {}
    for code, language in LANGUAGES.items():
        for word in language.function_words.split():
            by_word.setdefault(word, {})[code] = 0.5 if word in AMBIGUOUS else 1
    by_word |= {word: {ENGLISH: 0.5 if word in by_word else 1} for word in STOP_WORDS}
    return {
        spelling: tuple(counts.items())
        for word, counts in by_word.items()
        if len(word) > 1 or not word.isascii()
        for spelling in (word, word.capitalize())
    }
