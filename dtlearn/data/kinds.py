"""Deciding whether each column holds numbers, dates or categories."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.data.categories import categories, categories_like, guessed_categories
from dtlearn.data.cells import ALWAYS_MISSING, MISSING_AMONG_NUMBERS, Cells, Column
from dtlearn.data.dates import dates, is_date
from dtlearn.data.numerals import is_code, is_number, numbers
from dtlearn.data.options import Options, listed, option
from dtlearn.data.quantities import Quantity, are_strays, narrowed, refuse_strays

SAMPLE = 200  # values that are tried before a whole column is


def typed_table(cells: Cells, options: Options, notes: list[str]) -> pd.DataFrame:
    """The table that the cells mean."""
    names = list(cells.frame.columns)
    if absent := [
        n for n in (*options.nominal, *options.numeric, *options.ignore) if n not in names
    ]:
        raise ValueError(f"There is no column {absent[0]!r}. The columns are {listed(names)}.")
    labels = _labels_in_like(names, options)
    markers = set(cells.markers)
    drafts = {
        name: _draft(cells.frame[name], cells, labels.get(name), markers, options, notes)
        for name in names
        if name not in options.ignore
    }
    # What one column leaves open, the others may settle.
    decimal = _decimal_mark(cells, [d for d in drafts.values() if isinstance(d, Quantity)], notes)
    missing = numbers(list(options.missing), options.decimal or decimal or ".")
    table = {}
    for name, draft in drafts.items():
        if isinstance(draft, Column):
            draft = guessed_categories(draft, markers, options, notes)
        elif isinstance(draft, Quantity):
            draft = draft.values(decimal, cells.separator, notes)
        if draft.dtype == float:
            draft = narrowed(np.where(np.isin(draft, missing), np.nan, draft))
        table[labels.get(name, name)] = draft
    return pd.DataFrame(table, copy=False)


def _labels_in_like(names: list[str], options: Options) -> dict[str, Hashable]:
    """For each column that `like` has too, its label there; letter case and spaces may differ."""
    if options.like is None:
        return {}
    present = set(names)
    labels = {str(label): label for label in options.like.columns}
    spare = {" ".join(k.casefold().split()): v for k, v in labels.items() if k not in present}
    found = {n: labels[n] if n in labels else spare.pop(n.casefold(), None) for n in names}
    return {name: label for name, label in found.items() if label is not None}


def _wanted_kind(name: str, cells: Cells, model: pd.Series | None, options: Options) -> str | None:
    """The kind that an option, the table to be matched or an ARFF header asks for."""
    if name in options.nominal or name in options.numeric:
        return "nominal" if name in options.nominal else "numbers"
    if model is not None:
        return {"i": "numbers", "u": "numbers", "f": "numbers", "M": "dates"}.get(
            model.dtype.kind, "nominal"
        )
    if options.like is not None:
        return "nominal"  # nothing will use this column, so nothing in it is a fault
    declared = cells.declared.get(name)
    return None if declared in (None, "date") else "nominal"


def _draft(
    raw: pd.Series,
    cells: Cells,
    label: Hashable,
    markers: set[str],
    options: Options,
    notes: list[str],
) -> Any:
    """The finished column, or a Quantity or a Column of words that awaits the other columns."""
    name = str(raw.name)
    model = None if options.like is None or label is None else options.like[label]
    kind = _wanted_kind(name, cells, model, options)
    if raw.dtype == float and (kind == "numbers" or (kind is None and raw.notna().any())):
        return raw.to_numpy()
    declared = cells.declared.get(name)
    unknown = {*options.missing, *(() if declared else ALWAYS_MISSING)} - set(options.not_missing)
    column = Column.of(raw).without(unknown)
    if kind == "nominal" and model is not None:
        return categories_like(column, list(model.astype("category").cat.categories), options)
    if kind == "nominal" and declared:
        order = declared if isinstance(declared, list) else []
        return categories(column, [value for value in order if value not in unknown])

    marks = MISSING_AMONG_NUMBERS.intersection(column.values) - set(options.not_missing)
    draft = _measured(column.without(marks), kind, options, notes)
    if draft is None:
        return column
    markers |= marks
    return draft


def _measured(column: Column, kind: str | None, options: Options, notes: list[str]) -> Any:
    """The column as numbers, dates or codes made of digits; None if it holds words."""
    sample = column.values[:: len(column.values) // SAMPLE + 1]
    if kind == "nominal":
        return categories(column) if sample and all(map(is_number, sample)) else None
    if kind == "dates" or (kind is None and 2 * sum(map(is_date, sample)) > len(sample)):
        moments = dates(column, options.day_first)
        if kind or are_strays(column, np.isnat(moments)):
            refuse_strays(column, np.isnat(moments), "dates", options)
            return column.spread(moments, np.datetime64("NaT", "us"))
    elif kind == "numbers" or 4 * sum(map(is_number, sample)) > len(sample):
        if kind is None and (code := _first_code(column)):
            notes.append(
                f"Column {column.name!r} holds codes such as {code!r}, so it was read as "
                f"categories; {option('numeric', [column.name])} changes that."
            )
            return categories(column)
        quantity = Quantity.of(column, options.decimal)
        if kind or are_strays(column, quantity.words):
            refuse_strays(column, quantity.words, "numbers", options)
            return quantity
    return None


def _first_code(column: Column) -> str | None:
    """A value such as 01234, unless fractions show that the column holds amounts."""
    code = next(filter(is_code, column.values), None)
    fractions = code and any(("." in v or "," in v) and is_number(v) for v in column.values)
    return None if fractions else code


def _decimal_mark(cells: Cells, quantities: list[Quantity], notes: list[str]) -> str | None:
    """The decimal mark, if the columns that show one agree."""
    shown = {mark for q in quantities if len(q.readings) == 1 for mark in q.readings}
    shown |= {cells.decimal} if cells.decimal else set()
    if "," in shown:
        notes.append("Numbers were read with a decimal comma.")
    return shown.pop() if len(shown) == 1 else None
