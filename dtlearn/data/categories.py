"""Turning a column of words into categories."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from dtlearn.data import limits
from dtlearn.data.cells import MISSING_WORDS, Column, as_text
from dtlearn.data.numerals import EXACT, number
from dtlearn.data.options import Options, listed, option

FEW = 1000  # more values than this are names or free text, whose spellings are left alone


def categories(column: Column, order: Sequence[Hashable] = ()) -> pd.Categorical:
    """The column as categories: first those in `order`, then the rest as they appear."""
    return _categorical(column, column.values, order)


def guessed_categories(
    column: Column, markers: set[str], options: Options, notes: list[str]
) -> pd.Categorical:
    """The column as categories, where `markers` are what the file writes for a missing number."""
    doubtful = MISSING_WORDS.intersection(column.values) - set(options.not_missing)
    among_codes = doubtful and any(
        re.fullmatch("[A-Z]{2}", v) and v not in {"NO", "OK", *doubtful} for v in column.values
    )  # as EU is beside NA
    gone = doubtful & markers - ({"NA"} if among_codes else set())
    for word in sorted(doubtful):
        reading, other = ("missing", "not_missing") if word in gone else ("a category", "missing")
        notes.append(
            f"In {column.name!r}, {word!r} was read as {reading}; "
            f"{option(other, [word])} changes that."
        )
    column = column.without(gone)
    usual = _usual_spellings(column) if options.merge_spellings else {}
    if usual:
        notes.append(
            f"In {column.name!r}, {listed(usual)} was read as {listed(usual.values())}; "
            f"{option('merge_spellings', False)} keeps them apart."
        )
    return _categorical(column, list(map(usual.get, column.values, column.values)), ())


def categories_like(column: Column, known: Sequence[Hashable], options: Options) -> pd.Categorical:
    """The column in terms of the `known` values: 1234 finds '01234', and TRUE finds True."""
    exact = {as_text(str(value)): value for value in known}
    new = [value for value in column.values if value not in exact]
    column = column.without(MISSING_WORDS.intersection(new) - set(options.not_missing))
    alike = defaultdict(list)
    for text, value in exact.items() if new else ():
        alike[_meaning(text, options)].append(value)
    for text in new:
        if len(matches := alike.get(_meaning(text, options), [])) == 1:
            exact[text] = matches[0]
    return _categorical(column, [exact.get(value, value) for value in column.values], known)


def _categorical(
    column: Column, values: Sequence[Hashable], order: Sequence[Hashable]
) -> pd.Categorical:
    if len(values) > limits.MAX_CATEGORIES:
        raise ValueError(
            f"Column {column.name!r} has {len(values):,} different values, over the limit of "
            f"{limits.MAX_CATEGORIES:,}. Leave it out with {option('ignore', [column.name])}."
        )
    codes, distinct = pd.factorize(np.fromiter([*order, *values], dtype=object))
    return pd.Categorical.from_codes(column.spread(codes[len(order) :], -1), distinct.tolist())


def _usual_spellings(column: Column) -> dict[str, str]:
    """For each rarer spelling of a word, such as `Sunny` or `sunny.`, the commonest one."""
    if len(column.values) > FEW:
        return {}
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    for value, count in zip(column.values, column.counts()):
        spellings[_folded(value)][value] = count
    clashes = [counts for counts in spellings.values() if len(counts) > 1]
    if any(v not in (v.lower(), v.upper(), v.title(), v.capitalize()) for c in clashes for v in c):
        return {}  # as with AaBb and aabb, letter case carries meaning here
    usual = {value: max(counts, key=counts.__getitem__) for counts in clashes for value in counts}
    return {value: common for value, common in usual.items() if value != common}


def _folded(text: str) -> str:
    """A word without its letter case, width or full stop. Codes such as `Aa` stay as they are."""
    word = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
    is_word = word == "no" or (len(set(word)) > 2 and re.fullmatch(r"[^\W\d]\D+", word))
    return word if is_word else text


def _meaning(text: str, options: Options) -> str | float:
    value = number(text, options.decimal or ".")
    if abs(value) < EXACT:
        return value
    return _folded(text) if options.merge_spellings else text
