"""Put what was filled in or ticked beside its label. A PDF draws it apart from the label, usually after all else."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from rag.parsers.pages.geometry import TICKED, UNTICKED, Word, WordIndex, runs_of, side_by_side

_BLANK = re.compile(r"[_.…]{4,}")


def with_entries(words: list[Word], entries: list[Word]) -> list[Word]:
    """The words and the entries, in the order in which they are read."""
    if not entries:
        return words
    words = _without_blanks(words, WordIndex(entries))
    form = _Form(words, entries)
    for entry in sorted(entries, key=lambda entry: (entry.left, entry.top)):
        form.place(entry)
    ordered = [one for word in words for one in (*form.before[id(word)], word, *form.after[id(word)])]
    ordered += sorted(form.unlabelled, key=lambda entry: (round(entry.top / entry.size), entry.left))
    for drawn, word in enumerate(ordered):
        word.drawn = drawn
    for last, word in pairwise(ordered):
        if id(word) in form.options and side_by_side(last, word) and last.left < word.left:
            word.is_attached = True
    return ordered


def _without_blanks(words: list[Word], entries: WordIndex) -> list[Word]:
    """Without the underscores and dots on which something was written."""
    kept = []
    for word in words:
        if blank := _BLANK.search(word.text):
            over = [entry for entry in entries.beside(word) if word.left < entry.right and entry.left < word.right]
            if over:
                right = max(word.left, min(entry.left for entry in over) - 1)
                if label := word.text[: blank.start()]:
                    kept.append(replace(word, text=label, right=right))
                if rest := _BLANK.sub(" ", word.text[blank.end() :]).strip():
                    kept.append(replace(word, text=rest, left=min(max(entry.right for entry in over), word.right)))
                continue
        kept.append(word)
    return kept


class _Form:
    def __init__(self, words: list[Word], entries: list[Word]) -> None:
        self.index = WordIndex(words + entries)
        self.runs = {id(word): run for run in runs_of(words) for word in run.words}
        self.before: dict[int, list[Word]] = defaultdict(list)  # entries, by the id of their label
        self.after: dict[int, list[Word]] = defaultdict(list)
        self.unlabelled: list[Word] = []
        self.options: set[int] = set()  # the ids of boxes that stand before their labels

    def place(self, entry: Word) -> None:
        line = self.index.beside(entry)
        left = next((word for word in reversed(line) if word.left < entry.left and not word.is_entry), None)
        right = next((word for word in line if word.left > entry.left), None)
        is_box = entry.text in (TICKED, UNTICKED)
        if is_box and right and not right.is_entry and right.left - entry.right < 2.5 * right.size:
            self.before[id(right)].append(entry)
            self.options.add(id(entry))
            right.is_attached = True
            return
        # Entries with no label between them are cells of a table, and must stay in their columns.
        in_table = any(one.is_entry and other.is_entry for one, other in pairwise(line))
        above = None if is_box else self._label_above(entry)
        is_far = left is None or (entry.left - left.right > 10 * left.size and not left.text.endswith(":"))
        if above and is_far and not (in_table and self._has_entry_below(entry)):
            self.after[id(above)].append(entry)
            entry.is_attached = True
        elif left:
            self.after[id(left)].append(entry)
            entry.is_attached = not in_table
        elif label := next((word for word in line if not word.is_entry), None):
            self.before[id(label)].append(entry)
        else:
            self.unlabelled.append(entry)

    def _label_above(self, entry: Word) -> Word | None:
        """The last word of the text that starts right over it."""
        for word in reversed(self.index.between(entry.top - 2.6 * entry.size, entry.top)):
            if abs(word.left - entry.left) < 1.5 * entry.size:
                return None if word.is_entry else self.runs[id(word)].words[-1]
        return None

    def _has_entry_below(self, entry: Word) -> bool:
        below = self.index.between(entry.bottom, entry.bottom + 3 * entry.size)
        return next((word.is_entry for word in below if abs(word.left - entry.left) < entry.size), False)
