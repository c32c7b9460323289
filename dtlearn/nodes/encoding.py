"""From the columns of a DataFrame to the floats that a tree works on."""

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dtlearn.measures.information import column
from dtlearn.nodes.attributes import Attribute, Kind

DTYPE_KINDS: dict[str, Kind] = {"i": "number", "u": "number", "f": "number"}
DTYPE_KINDS |= {"M": "date", "m": "duration"}
OBJECT_KINDS: dict[str, Kind] = {"date": "date", "datetime": "date", "timedelta": "duration"}
OBJECT_KINDS |= dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal"], "number")


def kind_of(series: pd.Series) -> Kind:
    """Numbers, dates and durations can be cut at a threshold; all else is nominal."""
    if series.dtype.kind == "c":
        raise ValueError(f"Column {series.name!r} holds complex numbers, which have no order.")
    if series.dtype.kind in DTYPE_KINDS:
        return DTYPE_KINDS[series.dtype.kind]
    if isinstance(series.dtype, pd.CategoricalDtype | pd.StringDtype):
        return "nominal"
    return OBJECT_KINDS.get(pd.api.types.infer_dtype(series.dropna()), "nominal")


def factorized(series: pd.Series) -> tuple[np.ndarray, list[Any]]:
    """Each cell's position among the column's values (-1 if missing), and those values."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return series.array.codes, series.dtype.categories.tolist()
    try:
        codes, values = series.factorize()
    except TypeError as error:
        raise ValueError(f"Column {series.name!r} must hold single values ({error}).") from None
    return codes, [v.item() if isinstance(v, np.generic) else v for v in values.tolist()]


def in_order(values: list[Any]) -> list[Any]:
    """Values sorted, so that the order of the rows does not matter; mixed types sort as text."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (str(value), type(value).__name__))


def describe(series: pd.Series, position: int, kind: Kind) -> tuple[Attribute, np.ndarray]:
    """The attribute that a training column defines, and the column's cells."""
    if kind != "nominal":
        attribute = Attribute(series.name, position, kind)
        cells = as_numbers(series, attribute)
        large = series.dtype.kind in "iu" and bool((np.abs(cells) >= 2**53).any())
        if large and pd.Series(cells).nunique() < series.nunique():
            raise ValueError(
                f"Column {series.name!r} has whole numbers beyond 2**53 that floats cannot tell "
                "apart. Subtract its minimum, or make it text."
            )
        return attribute, cells
    codes, values = factorized(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Attribute(series.name, position, kind, tuple(values)), np.where(
            codes < 0, np.nan, codes
        )
    attribute = Attribute(series.name, position, kind, tuple(in_order(values)))
    return attribute, as_codes(codes, values, attribute)


def as_codes(codes: np.ndarray, values: list[Any], attribute: Attribute) -> np.ndarray:
    """A factorized column as the attribute's own codes; a new value is NaN."""
    missing = len(attribute.values) - 1 if attribute.missing_is_value else None
    return np.array([*map(attribute.code, values), missing], dtype=float)[codes]


def as_numbers(series: pd.Series, attribute: Attribute) -> np.ndarray:
    """A column of numbers, dates or durations as floats."""
    try:
        if series.dtype.kind not in "iufb" and series.isna().all():
            return np.full(len(series), np.nan)
        if kind_of(series) not in (attribute.kind, "nominal") and series.notna().any():
            raise ValueError(f"it holds {kind_of(series)}s")
        if attribute.kind == "date":
            moments = pd.to_datetime(series, utc=True, format="ISO8601")
            series = moments.dt.tz_localize(None).dt.as_unit("us") - pd.Timestamp("1970-01-01")
        if attribute.kind != "number":
            series = pd.to_timedelta(series) / pd.Timedelta(seconds=1)
        return series.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise ValueError(
            f"Column {attribute.name!r} must hold {attribute.kind}s: {cause}."
        ) from None


def encode_column(series: pd.Series, attribute: Attribute) -> np.ndarray:
    """The cells of a column of new rows."""
    if attribute.nominal:
        return as_codes(*factorized(series), attribute)
    plain = attribute.kind == "number" and series.dtype == np.float64
    cells = series.to_numpy() if plain else as_numbers(series, attribute)
    return np.where(np.isnan(cells), -np.inf, cells) if attribute.missing_is_value else cells


def as_frame(rows: Any) -> pd.DataFrame:
    """A DataFrame, from a DataFrame, one row (a dict or Series) or a list of dicts."""
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, pd.Series):
        index = pd.Index([0 if rows.name is None else rows.name], tupleize_cols=False)
        return as_frame(rows.to_dict()).set_axis(index)
    if isinstance(rows, Mapping):
        return pd.DataFrame(dict(rows) if any(map(is_column, rows.values())) else [dict(rows)])
    if isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows)
    raise TypeError(
        "Columns are matched by name, so give the rows as a DataFrame, a dict or a list of "
        f"dicts, not as {type(rows).__name__}."
    )


def is_column(value: Any) -> bool:
    return isinstance(value, list | np.ndarray | pd.Series)


def with_all_columns(
    data: pd.DataFrame, attributes: Sequence[Attribute], needed: Container[Attribute]
) -> pd.DataFrame:
    """The table with a column for each attribute: an empty one if it is absent but not needed."""
    names = set(data.columns.tolist())
    absent = [attribute for attribute in attributes if attribute.name not in names]
    if lacking := [repr(attribute.name) for attribute in absent if attribute in needed]:
        raise ValueError(
            f"The rows have no column {', '.join(lacking)}, which the tree was grown with."
        )
    if absent:
        return data.reindex(columns=[*data.columns, *(attribute.name for attribute in absent)])
    return data


def encode(
    data: pd.DataFrame, attributes: Sequence[Attribute], used: Iterable[Attribute]
) -> np.ndarray:
    """The cells of new rows, a line for each attribute. Only the `used` lines are filled in."""
    cells = np.empty((len(attributes), len(data)))
    names: set[Hashable] = set(data.columns.tolist()) if data.columns.is_unique else set()
    for attribute in used:
        plain = attribute.name in names and isinstance(attribute.name, str)
        series = data[attribute.name] if plain else column(data, attribute.name)
        cells[attribute.column] = encode_column(series, attribute)
    return cells
