"""Scores how well the words and the place of a sentence point to an entry, before any number is compared."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache

from cred_pipeline.checks.prose_table.entries import Entry
from cred_pipeline.checks.prose_table.words import indices, stems, with_abbreviations
from cred_pipeline.package.prose import Sentence
from cred_pipeline.package.tables import Table

# Weights are in bits: each one doubles the odds that the sentence is about the entry.
CITED, CITED_IN_PARAGRAPH, IN_SECTION = 4.0, 3.5, 2.5
LABEL, ECHO, COLUMN, CONTRADICTED = (3.6, 3.2, 1.8), 5.0, 3.0, 12.0

_COLUMN = re.compile(
    r"\b(?:columns?|cols?\.|model|specification) ?\(?(\d{1,2})\b(\)?(?:–| and | to | through |, )\(?\d)?", re.I
)


@dataclass(frozen=True)
class Context:
    """`words`, `discussed` and `tables` map to weights. `column` is the column that the text last named.

    `tables` holds those `discussed` in the section, and those that the claims nearby quote.
    """

    position: int
    own: frozenset[str]
    words: dict[str, float]
    discussed: dict[Table, float]
    tables: dict[Table, float]
    column: int | None
    indices: dict[str, frozenset[str]]
    named: dict[frozenset[str], float] = field(default_factory=dict)  # the labels scored so far

    def contradicts(self, entry: Entry) -> bool:
        """Whether the text says "h = 48" and the entry's label "h = 36"."""
        return any(entry.indices.get(name, values).isdisjoint(values) for name, values in self.indices.items())


class Contexts:
    """The sentences of one paper, with the tables under discussion in each."""

    def __init__(self, sentences: tuple[Sentence, ...], tables: tuple[Table, ...]) -> None:
        self.sentences = sentences
        self.stems = [stems(sentence.plain) for sentence in sentences]
        self.frequency = Counter(word for words in self.stems for word in words)
        self.discussed = _discussed(sentences, tables)
        self.rarity = cache(self._rarity)
        self.weight = cache(lambda words: sum(map(self.rarity, sorted(words))))

    def of(self, position: int, own_text: str, end: int) -> Context:
        """The context of the part of a sentence that ends at the offset `end`."""
        sentence = self.sentences[position]
        own = stems(own_text)
        nearby = stems(sentence.section[-1]) if sentence.section else frozenset()
        before = [
            each
            for each in range(max(0, position - 2), position)
            if self.sentences[each].paragraph == sentence.paragraph
        ]
        nearby = nearby.union(*(self.stems[each] for each in before))
        words: dict[str, float] = {}
        for weight, group in ((0.4, nearby), (0.5, self.stems[position]), (1, own)):
            words |= dict.fromkeys(with_abbreviations(group), weight)
        texts = [*(self.sentences[each].plain for each in before), sentence.plain[:end], own_text]
        named = [match for text in texts for match in _COLUMN.finditer(text)]
        column = int(named[-1][1]) if named and not named[-1][2] else None
        return Context(
            position,
            own,
            words,
            self.discussed[position],
            self.discussed[position],
            column,
            indices(own_text) or indices(sentence.plain),
        )

    def _rarity(self, word: str) -> float:
        """From near 0 for a word in every sentence to 1 for a word in a few."""
        return min(1.0, math.log((len(self.sentences) + 50) / (1 + self.frequency[word])) / 4)

    def label_parts(self, context: Context, entry: Entry) -> list[float]:
        """For the row, column and panel: near 1 if the context names the whole label and its words are rare."""
        parts = []
        for label in entry.labels:
            if label not in context.named:
                found = sum(self.rarity(word) * context.words[word] for word in sorted(label & context.words.keys()))
                context.named[label] = found and math.sqrt(found / self.weight(label) * min(found, 1.5))
            parts.append(context.named[label])
        return parts

    def label_score(self, context: Context, entry: Entry) -> float:
        score = sum(weight * part for weight, part in zip(LABEL, self.label_parts(context, entry), strict=True))
        if context.column and entry.table in context.tables:
            score += COLUMN if context.column == entry.column_number else -COLUMN / 2
        return score - CONTRADICTED * context.contradicts(entry)

    def likeness(self, context: Context, entry: Entry) -> float:
        """How like this text is to another that quotes the entry, from 0 to 1. This follows a headline result."""
        others = (echo.words for echo in entry.echoes[:20] if echo.position != context.position)
        own = self.weight(context.own) + 1
        shares = (self.weight(words & context.own) / math.sqrt(own * (self.weight(words) + 1)) for words in others)
        return max((max(share, 0.1) for share in shares), default=0)

    def score(self, context: Context, entry: Entry) -> float:
        label, echo = self.label_score(context, entry), ECHO * min(1.2, 2 * self.likeness(context, entry))
        return context.tables.get(entry.table, 0) + max(label, echo) + min(label, echo) / 2


def _discussed(sentences: tuple[Sentence, ...], tables: tuple[Table, ...]) -> list[dict[Table, float]]:
    """For each sentence, the tables that it, its paragraph or its section cites or holds."""
    named: dict[str, list[Table]] = defaultdict(list)
    for table in tables:
        for name in filter(None, [table.label, table.number and f"Table {table.number}"]):
            named[str(name)].append(table)
    cited = []
    by_paragraph: dict[int, list[Table]] = defaultdict(list)
    by_section: dict[tuple[str, ...], list[Table]] = defaultdict(list)
    for sentence in sentences:
        names = [*sentence.refs, *re.findall(r"\bTable \d+", sentence.plain), sentence.label]
        cited.append([table for name in names[-10:] for table in named.get(name, ())[:10]])
        by_paragraph[sentence.paragraph] += cited[-1]
        by_section[sentence.section] += [table for table in cited[-1] if table not in by_section[sentence.section][-8:]]
    return [
        dict.fromkeys(by_section[sentence.section][:8], IN_SECTION)
        | dict.fromkeys(by_paragraph[sentence.paragraph][:8], CITED_IN_PARAGRAPH)
        | dict.fromkeys(own, CITED)
        for sentence, own in zip(sentences, cited, strict=True)
    ]
