"""Which pages are likeliest to answer, going by what the site publishes about its words."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from docpeek.analysis.topics import is_history
from docpeek.analysis.word_map import WordMap
from docpeek.model.query import checkpoint
from docpeek.search import tuning
from docpeek.search.question import Question, Word, rarity


def best_pages(words: WordMap, question: Question) -> list[str]:
    """The pages that have any of the words, likeliest first."""
    return list(page_scores(words, question))


def page_scores(words: WordMap, question: Question) -> dict[str, float]:
    """The same, with their scores."""
    scores: defaultdict[int, float] = defaultdict(float)
    for word in question.words:
        for page, share in _shares(word, words.page_numbers_with).items():
            scores[page] += word.weight * word.rarity * share
    best, typical = _best_passages(words, question), sum(words.sizes) / max(1, len(words.sizes))
    for page in scores:
        # A long page has every word somewhere, so having them says less.
        length = 0.5 + 0.5 * words.sizes[page] / (typical or 1)
        scores[page] = (
            scores[page] / length ** (tuning.PAGE_LENGTH / 2) + tuning.PASSAGE * best[page]
        )
        if is_history(words.pages[page]) and not is_history(question.term):
            scores[page] *= tuning.PAGE_HISTORY
    order = sorted(scores, key=lambda page: (-scores[page], page))
    return {words.pages[page]: scores[page] for page in order}


def _best_passages(words: WordMap, question: Question) -> dict[int, float]:
    """By page, the score of its best passage."""
    passages = words.passages
    scores: defaultdict[int, float] = defaultdict(float)
    for word in question.words:
        checkpoint()
        titled, texts = _shares(word, words.titles_with), _shares(word, words.texts_with)
        weight = word.weight * (word.rarity + rarity(len(titled) + len(texts), len(passages))) / 2
        for number, share in titled.items():
            size = passages[number][1]
            scores[number] += weight * share * tuning.PASSAGE_TITLE / (1.6 + size * 0.1)
        for number, share in texts.items():
            scores[number] += weight * share / (1 + passages[number][2] * 0.004)
    best: defaultdict[int, float] = defaultdict(float)
    for number, score in scores.items():
        best[passages[number][0]] = max(best[passages[number][0]], score)
    return best


def _shares(word: Word, find: Callable[[str], Iterable[int]]) -> dict[int, float]:
    shares = {n: tuning.SYNONYM for other in word.spellings[1:] for n in find(other)}
    return shares | dict.fromkeys(find(word.spellings[0]), 1.0)
