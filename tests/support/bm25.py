"""BM25 as the textbook has it, to hold the corpus's ranking against."""

import math
import re
import unicodedata
from array import array
from collections import defaultdict

K1, B = 1.2, 0.75


def terms_of(text):
    """Good for scripts with spaces between their words."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


class Reference:
    """Remembers only the terms of the queries that it is told of."""

    def __init__(self, queries):
        self.wanted = {term for query in queries for term in terms_of(query)}
        self.postings = defaultdict(lambda: (array("i"), array("H")))
        self.lengths = array("H")

    def add(self, terms):
        for term in self.wanted.intersection(terms):
            numbers, counts = self.postings[term]
            numbers.append(len(self.lengths))
            counts.append(terms.count(term))
        self.lengths.append(len(terms))

    def scores(self, query):
        """One for each passage, in the order that they were added."""
        size, lengths = len(self.lengths), self.lengths
        slope = K1 * B * size / sum(lengths)
        scores = [0.0] * size
        for term in set(terms_of(query)):
            numbers, counts = self.postings[term]
            weight = math.log(1 + (size - len(numbers) + 0.5) / (len(numbers) + 0.5)) * (K1 + 1)
            for number, count in zip(numbers, counts, strict=True):
                scores[number] += weight * count / (count + K1 * (1 - B) + slope * lengths[number])
        return scores
